#include "../common.h"
volatile int rated_rpm = 3000, stalls;
struct Pump {
    Pump() : rpm(rated_rpm / 2 + stalls) {}
    int rpm;
};
Pump pump;
int main() { return opaque(pump).rpm != 1500; }
