#include "../common.h"
static void delay_cycles(uint32_t cycles) {
    uint32_t before = SYST_CVR;
    for (uint32_t elapsed = 0; elapsed < cycles;) {
        uint32_t now = SYST_CVR;
        elapsed += (before - now) & 0xFFFFFF;
        before = now;
    }
}
struct OneWire {
    OneWire() {
        start_systick(1 << 24, 0);
        delay_cycles(1'600'000);
        present = at_run_time(1);
    }
    int present;
};
OneWire one_wire;
int main() { return !opaque(one_wire).present; }
