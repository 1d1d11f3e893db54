#include "clocks.h"

struct Uart {
    Uart() : divisor(opaque(clocks).bus_hz / 9600) {}
    int divisor;
};
Uart uart;

int main() { return opaque(uart).divisor != 2500; }
