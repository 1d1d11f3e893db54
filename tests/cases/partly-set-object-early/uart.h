#pragma once

class Uart {
public:
    Uart();
    int baud() const { return baud_; }
    void put(char c) { buffer_[0] = c; }

private:
    volatile int baud_;
    char buffer_[32];
};
extern Uart uart;
