#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    if (at_run_time(0)) exit(main());
}
int main(void) { return 0; }
