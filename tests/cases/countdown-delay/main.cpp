#include "../common.h"

static volatile unsigned remaining;
HANDLER SysTick_Handler() {
    if (remaining) remaining = remaining - 1;
}
static void delay(unsigned ms) {
    remaining = ms;
    while (remaining) __asm volatile("wfe");
}
struct Lcd {
    Lcd() {
        start_systick(16000, SYST_TICKINT);
        for (int i = 0; i < 60; i++) delay(1);
        delay(1500);
    }
} lcd;
int main() {}
