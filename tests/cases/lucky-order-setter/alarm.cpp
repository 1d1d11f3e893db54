#include "led.h"

struct Alarm {
    Alarm() { opaque(status_led).period_ms = 100; }
};
Alarm low_battery;

int main() { return opaque(status_led).period_ms != 100; }
