#pragma once

struct Pin {
    constexpr explicit Pin(int n = 0) : number(n), mode(0) {}
    void set_mode(int m) { mode = m; }
    int number;
    volatile int mode;
};
extern Pin status_pin;
extern volatile int strap;
