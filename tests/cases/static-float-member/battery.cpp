#include "adc.h"

struct Battery {
    Battery() : volts(at_run_time(3000) * hal::Adc::volts_per_count) {}
    float volts;
};
Battery battery;

int main() { return opaque(battery).volts < 2.0f; }
