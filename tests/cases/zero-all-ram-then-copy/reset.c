#include "../common.h"
void Reset_Handler(void) {
    fill_words(_sdata, _ebss, 0);
    for (int i = _edata - _sdata; i--;) ((volatile uint32_t *)_sdata)[i] = _sidata[i];
    BARRIER();
    run_program();
}
