#include "port.h"

struct Modem {
    Modem() : baud(console.baud) {}
    int baud;
};
Modem modem;

int main() { return opaque(modem).baud != 115200; }
