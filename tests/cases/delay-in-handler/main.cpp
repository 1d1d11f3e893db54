#include "../common.h"

volatile unsigned ticks;
HANDLER SysTick_Handler() { ticks = ticks + 1; }
HANDLER PendSV_Handler() {
    for (unsigned t = ticks; ticks - t < 5;) {}
}
struct Kernel {
    Kernel() {
        start_systick(16000, SYST_TICKINT);
        SCB_ICSR = ICSR_PENDSVSET;
        __asm volatile("dsb\nisb");
    }
} kernel;
int main() {}
