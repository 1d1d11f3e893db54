#include "../common.h"

void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    fill_words(_sdata, _ebss, 0);
    run_program();
}
