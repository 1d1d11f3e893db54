#pragma once
#include "../common.h"

struct TimerConfig {
    const char *name;
    int channel, prescaler;
};
extern TimerConfig pwm_config;
