#include "odometer.h"
struct Motor {
    Motor() : speed(at_run_time(1)) {}
    ~Motor() {
        if (odometer.turns + trip->turns != 10) _Exit(1);
    }
    volatile int speed;
};
Motor motor;
int main() { return atexit([] {}); }
