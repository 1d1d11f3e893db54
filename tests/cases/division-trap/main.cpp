#include "../common.h"

[[gnu::noinline]] int divider(int baud) { return at_run_time(16000000) / baud; }
struct Uart {
    int a, b;
    Uart() {
        a = divider(at_run_time(9600));
        SET_BITS(SCB_CCR, 1 << 4);
        __asm volatile("dsb\nisb");
        b = divider(at_run_time(0));
    }
} uart;
int main() { opaque(uart); }
