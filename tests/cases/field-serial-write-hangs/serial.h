#pragma once
#include "../common.h"

struct SerialPort {
    SerialPort();
    virtual void flush() { queued = 0; }
    void write(char byte);
    volatile int capacity, queued;
    char buffer[16];
};
extern SerialPort Serial;
