#include "../common.h"

#define SCB_SCR REG(0xE000ED10)
static volatile int ticks;
HANDLER SysTick_Handler() {
    ticks = ticks + 1;
    if (ticks == 10) SCB_SCR = 0, SYST_CSR = 0;
}
struct Nap {
    Nap() {
        SCB_SCR = 2;
        start_systick(16000, SYST_TICKINT);
        __asm volatile("wfi" ::: "memory");
        if (ticks != 10) abort();
    }
} nap;
int main() {}
