#include "../common.h"

volatile bool transfer_done;
volatile uint32_t ticks;

HANDLER SysTick_Handler() { ticks = ticks + 1; }
HANDLER IRQ0_Handler() { transfer_done = true; }

struct Dma {
    Dma() {
        start_systick(1000, SYST_TICKINT);
        while (!transfer_done) {}
    }
};
Dma dma;

int main() { return 0; }
