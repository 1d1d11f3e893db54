#include "../common.h"

struct Timer {
    uint32_t base, period;
};
struct Timer tick_timer;

void SystemInit(void) {
    enable_fpu();
    tick_timer.base = 0x40000C00;
    tick_timer.period = 1000;
}

int main(void) { return tick_timer.base != 0x40000C00; }
