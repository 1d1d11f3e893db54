#include "../common.h"
struct Sensor {
    Sensor() {
        start_systick(16'000, 0);
        for (waited_ms = 0; waited_ms < 200; waited_ms++) {
            while (!(SYST_CSR & SYST_COUNTFLAG)) {}
        }
        SYST_CSR = 0;
    }
    int waited_ms;
};
Sensor sensor;
int main() { return opaque(sensor).waited_ms != 200; }
