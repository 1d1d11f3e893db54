#pragma once
#include "../common.h"

struct Device {
    volatile uint32_t control, baud;
};
struct SerialPort {
    explicit SerialPort(Device *device);
    void begin(uint32_t baud);
    Device *device;
    bool started;
};
extern SerialPort Serial;
