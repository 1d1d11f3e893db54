#include "../common.h"

volatile bool done;
static void idle() { BARRIER(); }
static void finish() {
    done = true;
    SYST_CSR = 0;
}
void (*steps[40])();
HANDLER SysTick_Handler() {
    static int n;
    steps[n++]();
}
struct Nap {
    Nap() {
        for (auto &s : steps) s = idle;
        steps[39] = finish;
        BARRIER();
        start_systick(8000, SYST_TICKINT);
        while (!done) {}
    }
} nap;
int main() {}
