#include "../common.h"

void Reset_Handler(void) {
    copy_data();
    for (register volatile uint32_t *to = _sbss; to != _ebss;) *to++ = 0;
    run_program();
}
