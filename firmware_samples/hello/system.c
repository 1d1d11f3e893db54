#include "registers.h"

/* Runs before .data and .bss are set up, so it touches no variable. */
void SystemInit(void) {
    enable_fpu();
    RCC_CR |= RCC_HSEON;
    while (!(RCC_CR & RCC_HSERDY)) {}
    RCC_PLLCFGR = 8 | 336 << 6 | 1 << 22 | 7 << 24; /* 8 MHz / 8 * 336 / 2 = 168 MHz */
    RCC_CR |= RCC_PLLON;
    while (!(RCC_CR & RCC_PLLRDY)) {}
    FLASH_ACR = 5;                     /* wait states */
    RCC_CFGR |= 5 << 10 | 4 << 13 | 2; /* APB1 / 4, APB2 / 2, run from the PLL */
    while ((RCC_CFGR & 0xC) != 0x8) {}
}

uint32_t apb1_clock_hz = 4000000;

static void measure_clocks(void) {
    if ((RCC_CFGR & 0xC) == 0x8) apb1_clock_hz = 42000000;
}

__attribute__((used, section(".preinit_array"))) static void (*const before_constructors)(void) = measure_clocks;
