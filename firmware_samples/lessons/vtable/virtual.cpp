#include "say.h"

struct Sensor {
    Sensor() { introduce(); }
    void introduce() { name(); }
    virtual void name() { say("some sensor\n"); }
    int reading = 0;
};

struct Thermometer : Sensor {
    Thermometer() { introduce(); }
    void name() override { say("a thermometer\n"); }
};
Thermometer thermometer;

int main() { thermometer.introduce(); }
