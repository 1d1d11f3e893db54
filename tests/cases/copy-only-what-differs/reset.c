#include "../common.h"

void SystemInit(void);
void Reset_Handler(void) {
    SystemInit();
    const uint32_t *from = _sidata;
    for (volatile uint32_t *to = _sdata; to < _edata; to++, from++)
        if (*to != *from) *to = *from;
    for (volatile uint32_t *to = _sbss; to < _ebss; to++)
        if (*to) *to = 0;
    from = _sidata;
    for (volatile uint32_t *to = _sdata; to < _edata; to++)
        if (*to != *from++) abort();
    BARRIER();
    run_program();
}
