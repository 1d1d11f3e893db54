#include "../common.h"
volatile int travel_ms = 250;
volatile int faults;
struct Valve {
    Valve() : timeout_ms(travel_ms * 2 + faults) {}
    int timeout_ms;
};
Valve valve;
int main() { return opaque(valve).timeout_ms != 500; }
