#include "console.h"
#include "sensor.h"

struct Thermostat {
    Thermostat() : heating(sensor.celsius() < 20) {}
    bool heating;
};

Thermostat thermostat;
int target_celsius = sensor.celsius();

int main() {
    console.print(thermostat.heating ? "heating\n" : "idle\n");
    for (;;) thermostat.heating = sensor.celsius() < target_celsius;
}
