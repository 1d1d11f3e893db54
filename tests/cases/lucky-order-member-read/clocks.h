#pragma once
#include "../common.h"

struct Clocks {
    Clocks();
    int core_hz, bus_hz;
};
extern Clocks clocks;
