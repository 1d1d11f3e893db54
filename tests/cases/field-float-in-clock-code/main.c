#include "../common.h"

__attribute__((noinline)) uint32_t pll_multiplier(uint32_t target_hz) { return target_hz / 1e6f * 2; }

void SystemInit(void) {
    RCC_PLLCFGR = pll_multiplier(at_run_time(168000000)) << 6 | 16;
    enable_fpu();
}

int main(void) { return 0; }
