#include "../common.h"

void Reset_Handler(void) {
    copy_data();
    zero_bss();
    run_program();
}
