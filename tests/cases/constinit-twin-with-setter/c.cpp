#include "pin.h"

extern Pin spare_pin;

struct Monitor {
    Monitor() : mode(status_pin.mode) {}
    int mode;
};
Monitor monitor;

int main() { return monitor.mode != 2 || spare_pin.number != 2; }
