#include "clock.h"

Clock::Clock(int crystal_hz, int factor) : hz(crystal_hz * factor) {}
Clock core_clock(8'000'000, 21);
