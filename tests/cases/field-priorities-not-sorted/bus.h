#pragma once
#include "../common.h"

struct Bus {
    Bus();
    int khz, timeout_ms;
};
extern Bus bus;
