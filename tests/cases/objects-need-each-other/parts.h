#pragma once
#include "../common.h"

struct Motor {
    Motor();
    int poles, counts_per_pole;
};
struct Encoder {
    Encoder();
    int counts, counts_per_pole;
};
extern Motor motor;
extern Encoder encoder;
