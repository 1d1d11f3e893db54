#pragma once

struct Clock {
    Clock(int crystal_hz, int factor);
    int hz;
};
extern Clock core_clock;
