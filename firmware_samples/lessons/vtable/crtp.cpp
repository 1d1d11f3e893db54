#include "say.h"

template <class Derived> struct Sensor {
    void introduce() { static_cast<Derived *>(this)->name(); }
    int reading = 0;
};

struct Thermometer : Sensor<Thermometer> {
    Thermometer() { introduce(); }
    void name() { say("a thermometer\n"); }
};
Thermometer thermometer;

int main() { thermometer.introduce(); }
