#include "../common.h"
volatile int range = 10, overloads;
struct Meter {
    Meter() : full_scale(range * 100 + overloads) {}
    int full_scale;
};
Meter meter;
int main() { return opaque(meter).full_scale != 1000; }
