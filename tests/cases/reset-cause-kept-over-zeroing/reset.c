#include "../common.h"

volatile uint32_t reset_cause, errors;
__attribute__((noinline)) void SystemInit(void) {
    enable_fpu();
    reset_cause = 4;
}
void Reset_Handler(void) {
    SystemInit();
    uint32_t saved = reset_cause;
    copy_data();
    zero_bss();
    reset_cause = saved;
    run_program();
}
int main(void) { return reset_cause != 4 || errors; }
