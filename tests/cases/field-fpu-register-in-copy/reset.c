#include "../common.h"

void Reset_Handler(void) {
    for (uint32_t *from = _sidata, *to = _sdata; to < _edata; from++, to++) {
        __asm volatile("vldr s15, [%0]\nvstr s15, [%1]" : : "r"(from), "r"(to) : "s15", "memory");
    }
    zero_bss();
    enable_fpu();
    run_program();
}
