#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    volatile uint32_t *ram = _sdata;
    for (unsigned bit = 1; bit; bit <<= 1) ram[0] = bit;
    for (unsigned offset = 1; offset < 2048; offset <<= 1) ram[offset] = offset;
    for (unsigned offset = 1; offset < 2048; offset <<= 1)
        if (ram[offset] != offset) abort();
    copy_data();
    zero_bss();
    run_program();
}
