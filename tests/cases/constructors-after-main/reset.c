#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    int status = main();
    __libc_init_array();
    exit(status);
}
