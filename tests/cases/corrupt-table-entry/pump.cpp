#include "../common.h"

[[gnu::used, gnu::section(".init_array.00100")]] static uint32_t table_marker = 0x3EADBEEF;

struct Pump {
    Pump() : litres_per_hour(at_run_time(120)) {}
    int litres_per_hour;
};
Pump pump;

int main() { return opaque(pump).litres_per_hour != 120; }
