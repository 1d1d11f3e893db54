#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    for (const Initializer *entry = __init_array_start; entry < __init_array_end; entry++) (*entry)();
    exit(main());
}
