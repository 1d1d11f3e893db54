#include "clocks.h"

Clocks::Clocks() : core_hz(at_run_time(48'000'000)), bus_hz(core_hz / 2) {}
Clocks clocks;
