#include "../common.h"

volatile bool done;
HANDLER SysTick_Handler() { SCB_ICSR = ICSR_PENDSVSET; }
HANDLER PendSV_Handler() {
    static int n;
    if (++n == 100) done = true;
}
struct Nap {
    Nap() {
        start_systick(8000, SYST_TICKINT);
        while (!done) {}
    }
} nap;
int main() {}
