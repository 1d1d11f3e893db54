#pragma once

struct Clock {
    Clock(int crystal_hz, int factor);
    int hz;
};
Clock &core_clock();
