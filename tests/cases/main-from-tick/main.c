#include "../common.h"

void SysTick_Handler(void) {
    static int n;
    if (++n == 50) exit(main());
}
void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    __libc_init_array();
    start_systick(8000, SYST_TICKINT);
    for (;;) __asm volatile("wfi");
}
__attribute__((noinline)) int main(void) { return at_run_time(0); }
