#include "../common.h"

static volatile bool ticked;
HANDLER SysTick_Handler() { ticked = true; }
struct Settle {
    Settle() {
        start_systick(16000, SYST_TICKINT);
        for (int ms = 0; ms < 100; ms++) {
            ticked = false;
            while (!ticked) {}
        }
    }
} settle;
int main() {}
