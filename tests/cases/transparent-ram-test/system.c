#include "../common.h"
void SystemInit(void) {
    for (volatile uint32_t *word = _sdata; word < _ebss; word++) {
        uint32_t saved = *word;
        *word = ~saved;
        if (*word != ~saved) abort();
        *word = saved;
    }
}
