#include "../common.h"

struct Nap {
    Nap() {
        __asm volatile("cpsid i");
        start_systick(16000, SYST_TICKINT);
        for (int i = 0; i < 50; i++) {
            while (!(SCB_ICSR & 1 << 26)) __asm volatile("wfi");
            SCB_ICSR = 1 << 25;
        }
        SYST_CSR = 0;
        SCB_ICSR = 1 << 25;
        __asm volatile("cpsie i");
    }
} nap;
int main() {}
