#pragma once

extern volatile int option, data_register;
void settle();

struct Uart {
    Uart() : baud(option) {
        settle();
        data_register = baud;
    }
    int baud;
};

struct Timer {
    Timer() : count(option) { data_register = count; }
    volatile int count;
};
