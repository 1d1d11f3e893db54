#include "../common.h"

void Reset_Handler(void) {
    register volatile uint32_t *to = _sdata;
    register const uint32_t *from = _sidata;
    for (register int words = (char *)_edata - (char *)_sdata; words > 0; words--) *to++ = *from++;
    zero_bss();
    run_program();
}
