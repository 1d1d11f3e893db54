#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_words(_sidata, _sdata, _edata - 1);
    zero_bss();
    run_program();
}
