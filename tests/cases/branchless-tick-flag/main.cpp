#include "../common.h"

static volatile unsigned elapsed;
static unsigned ticks;
HANDLER SysTick_Handler() { elapsed = ++ticks >> 7; }
struct Heater {
    Heater() {
        start_systick(2000, SYST_TICKINT);
        while (!elapsed) __asm volatile("wfi");
        SYST_CSR = 0;
    }
} heater;
int main() { return !elapsed; }
