#include "bus.h"

struct Sensor {
    Sensor() : khz(opaque(bus).khz) {}
    int khz;
};
[[gnu::init_priority(300)]] Sensor sensor;

int main() { return opaque(sensor).khz != 400; }
