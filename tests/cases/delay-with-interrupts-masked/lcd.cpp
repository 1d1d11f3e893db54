#include "../common.h"

volatile uint32_t ticks;

HANDLER SysTick_Handler() { ticks = ticks + 1; }

struct Lcd {
    Lcd() {
        __asm volatile("cpsid i");
        start_systick(1000, SYST_TICKINT);
        while (ticks < 5) {}
        __asm volatile("cpsie i");
    }
};
Lcd lcd;

int main() { return 0; }
