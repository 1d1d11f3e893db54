#include "../common.h"

union {
    volatile uint32_t all;
    volatile uint8_t bytes[4];
} ticks;
HANDLER SysTick_Handler() { ticks.all = ticks.all + 1; }
struct Nap {
    Nap() {
        start_systick(8000, SYST_TICKINT);
        while (!opaque(ticks).bytes[1]) {}
    }
} nap;
int main() {}
