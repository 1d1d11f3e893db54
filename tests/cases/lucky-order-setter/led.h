#pragma once
#include "../common.h"

struct Led {
    Led();
    int pin, period_ms;
};
extern Led status_led;
