#include "../common.h"

volatile unsigned led;
[[gnu::noinline]] void delay() {
    for (volatile int i = 0; i < 500000; i = i + 1) {}
}
[[gnu::noinline]] void Error_Handler() {
    for (;;) {
        led = led ^ 1;
        delay();
    }
}
struct Radio {
    Radio() {
        if (at_run_time(1)) Error_Handler();
    }
} radio;
int main() {}
