#pragma once

struct Level {
    constexpr explicit Level(int value) : value(value), changes(0) {}
    int value;
    volatile int changes;
};
extern Level volume;
extern volatile int knob;
