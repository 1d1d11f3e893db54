#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    __libc_init_array();
    _Exit(main());
}
