#include "../clock.h"

Clock::Clock(int crystal_hz, int factor) : hz(crystal_hz * factor) {}
[[gnu::init_priority(101)]] Clock core_clock(8'000'000, 21);
