#include "../common.h"

struct Pump {
    Pump() : litres_per_hour(at_run_time(120)) {}
    int litres_per_hour;
};
Pump pump;

int main() { return opaque(pump).litres_per_hour != 120; }
