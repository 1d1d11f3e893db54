#include <cstdlib>

#include "say.h"

struct Sensor {
    Sensor() { introduce(); }
    void introduce() { name(); }
    virtual void name() = 0;
};

struct Thermometer : Sensor {
    void name() override { say("a thermometer\n"); }
};
Thermometer thermometer;

int main() {}

// The C++ library has one too, which brings its terminate handler along.
extern "C" void __cxa_pure_virtual() { std::abort(); }
