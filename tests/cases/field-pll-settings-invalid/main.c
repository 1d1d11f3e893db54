#include "../common.h"

void SystemInit(void) {
    enable_fpu();
    RCC_PLLCFGR = at_run_time(0);
    SET_BITS(RCC_CR, RCC_PLLON);
    while (!(RCC_CR & RCC_PLLRDY)) {}
}

int main(void) { return 0; }
