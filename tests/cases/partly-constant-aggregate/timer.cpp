#include "timer.h"

TimerConfig pwm_config = {"TIM3", 2, at_run_time(84)};
