#pragma once
#include "../common.h"

struct Tuning {
    Tuning();
    int proportional, integral, derivative;
};
extern Tuning tuning;
