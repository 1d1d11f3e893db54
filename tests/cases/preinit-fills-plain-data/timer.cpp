#include "clocks.h"
int timer_period = (clocks.users++, clocks.core_hz / 1000);
