#include "../common.h"
__attribute__((noinline)) static void ram_test(void) {
    for (uint32_t pattern = 0x55555555, pass = 0; pass < 2; pass++, pattern = ~pattern) {
        fill_words(_sdata, _ebss, pattern);
        for (volatile uint32_t *word = _sdata; word < _ebss; word++) {
            if (*word != pattern) abort();
        }
    }
}
void Reset_Handler(void) {
    ram_test();
    copy_data();
    zero_bss();
    run_program();
}
