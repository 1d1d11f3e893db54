#include "../common.h"

static volatile float level = 1;
static volatile int ticks;
HANDLER SysTick_Handler() {
    level = level * 0.5f + 3;
    ticks = ticks + 1;
    SCB_ICSR = ICSR_PENDSVSET;
}
HANDLER PendSV_Handler() { level = level + 1; }
static float sum() {
    start_systick(3000, SYST_TICKINT);
    float total = 0, turns = 0;
    while (ticks < 5 || turns < 100) total += 2, turns += 1;
    SYST_CSR = 0;
    if (total != 2 * turns) abort();
    return total;
}
float total = sum();
int main() { return opaque(total) == 0; }
