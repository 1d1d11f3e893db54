#include "timer.h"

struct Servo {
    Servo() : ticks(pwm_config.prescaler * 20) {}
    int ticks;
};
Servo servo;

int main() { return opaque(servo).ticks != 1680 || opaque(pwm_config).channel != 2; }
