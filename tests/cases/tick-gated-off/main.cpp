#include "../common.h"

volatile unsigned ticks;
volatile bool started;
HANDLER SysTick_Handler() {
    if (started) ticks = ticks + 1;
}
struct Lcd {
    Lcd() {
        start_systick(16000, SYST_TICKINT);
        while (ticks < 5) {}
    }
} lcd;
int main() { started = true; }
