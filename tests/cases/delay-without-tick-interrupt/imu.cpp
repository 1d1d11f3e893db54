#include "../common.h"

volatile uint32_t ticks;

HANDLER SysTick_Handler() { ticks = ticks + 1; }

struct Imu {
    Imu() {
        start_systick(1000, 0);
        while (ticks < 5) __asm volatile("wfi");
    }
};
Imu imu;

int main() { return 0; }
