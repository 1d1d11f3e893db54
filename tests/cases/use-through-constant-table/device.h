#pragma once
#include "../common.h"

struct Device {
    explicit Device(int milliamps);
    int milliamps;
    bool present;
};
extern Device flash_chip, modem;
