#include "../common.h"

volatile unsigned ticks, led;
HANDLER SysTick_Handler() { ticks = ticks + 1; }
[[gnu::noinline]] void delay(unsigned ms) {
    for (unsigned t = ticks; ticks - t < ms;) {}
}
[[gnu::noinline]] void Error_Handler() {
    for (;;) {
        led = led ^ 1;
        delay(100);
    }
}
struct Radio {
    Radio() {
        start_systick(16000, SYST_TICKINT);
        if (at_run_time(1)) Error_Handler();
    }
} radio;
int main() {}
