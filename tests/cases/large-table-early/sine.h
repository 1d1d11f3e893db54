#pragma once

struct Sine {
    Sine();
    short table[4000];
};
extern Sine sine;
