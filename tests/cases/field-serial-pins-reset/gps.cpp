#include "serial.h"

struct Gps {
    Gps() { opaque(Serial2).set_pins(4, 5); }
};
Gps gps;

int main() { return opaque(Serial2).tx_pin != 4; }
