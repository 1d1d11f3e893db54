#include "../common.h"
struct Modem {
    Modem() {
        for (int left = 20'000'000; left; left--) __asm volatile("nop");
        powered = at_run_time(1);
    }
    int powered;
};
Modem modem;
int main() { return !opaque(modem).powered; }
