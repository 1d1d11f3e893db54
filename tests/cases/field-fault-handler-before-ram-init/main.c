#include "../common.h"

volatile uint32_t *volatile error_led;

void HardFault_Handler(void) {
    if (error_led) *error_led = 1;
    for (;;) {}
}

void SystemInit(void) { REG(0x30000000) = 1; /* RAM that only a larger part has */ }

int main(void) { return 0; }
