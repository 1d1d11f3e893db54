#include "channel.h"

struct Thermostat {
    Thermostat() : scale(channels[2].gain * 10) {}
    int scale;
};
Thermostat thermostat;

int main() { return opaque(thermostat).scale != 160 || opaque(channels)[7].offset != -3; }
