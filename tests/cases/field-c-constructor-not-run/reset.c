#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
#ifdef __cplusplus
    __libc_init_array();
#endif
    exit(main());
}
