#include "../common.h"

__attribute__((section(".data.ramfunc"), noinline, long_call)) int set_wait_states(int x) { return 2 * x; }
void SystemInit(void) {
    enable_fpu();
    at_run_time(set_wait_states(at_run_time(3)));
}
int main(void) { return 0; }
