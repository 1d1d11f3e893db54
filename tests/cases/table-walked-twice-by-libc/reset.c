#include "../common.h"

__attribute__((noinline)) static void board_init(void) { __libc_init_array(); }

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    board_init();
    run_program();
}
