#pragma once
#include "../common.h"

class SerialPort {
public:
    SerialPort(int tx, int rx);
    virtual int available() { return 0; }
    void set_pins(int tx, int rx);
    int tx_pin, rx_pin;
};
extern SerialPort Serial2;
