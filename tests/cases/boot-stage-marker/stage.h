#pragma once
#include "../common.h"
extern volatile int boot_stage;
struct Step {
    explicit Step(int stage) : done(at_run_time(1)) { boot_stage = stage; }
    volatile int done;
};
