#pragma once
#include "../common.h"
struct Odometer {
    Odometer() : turns(at_run_time(5)) {}
    volatile int turns;
};
extern Odometer odometer, *trip;
