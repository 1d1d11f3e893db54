#include "../common.h"

uint8_t prescaler_shifts[8] = {0, 0, 0, 0, 1, 2, 3, 4};
__attribute__((section(".noinit"))) volatile uint32_t bus_clock_hz;

void SystemInit(void) {
    enable_fpu();
    bus_clock_hz = 16000000 / (prescaler_shifts[at_run_time(5)] + 2);
}

int main(void) { return bus_clock_hz != 4000000; }
