#include "scale.h"

struct Gauge {
    Gauge() : midpoint(full_scale<int> / 2) {}
    int midpoint;
};
Gauge gauge;

int main() { return opaque(gauge).midpoint != 2047; }
