#pragma once
#include "../common.h"

struct Sink {
    ~Sink();
    virtual bool write() { return false; }
};
struct UartSink : Sink {
    UartSink();
    bool write() override { return baud != 0; }
    int baud;
};
extern UartSink sink;
