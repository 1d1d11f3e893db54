#include "say.h"

struct Sensor {
    Sensor() { say("sensor ready\n"); }
    void introduce() { name(); }
    virtual void name() { say("some sensor\n"); }
};
extern Sensor sensor;

struct Display {
    Display() { sensor.introduce(); }
};
Display display;
Sensor sensor;

int main() {}
