#include "sensor.h"

#include "console.h"

volatile int raw_reading = 17;
volatile int factory_trim = 4;

Sensor::Sensor() : offset(factory_trim) { console.print("sensor ready\n"); }

int Sensor::celsius() const { return raw_reading + offset; }

Sensor sensor;
