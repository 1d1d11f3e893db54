#pragma once

struct Clock {
    constexpr Clock(int crystal_hz, int factor) : hz(crystal_hz * factor) {}
    int hz;
};
extern Clock core_clock;
