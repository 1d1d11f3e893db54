#include "../common.h"
void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    exit(main());
}
