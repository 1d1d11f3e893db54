#include "../common.h"
__attribute__((noinline, noreturn)) static void runtime_start(void) {
    zero_bss();
    copy_data();
    run_program();
}
void Reset_Handler(void) {
    copy_data();
    zero_bss();
    enable_fpu();
    runtime_start();
}
