/* This replaces the weak Reset_Handler of platform/startup.c. */
#include <stdint.h>
#include <stdlib.h>

extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
extern void SystemInit(void), __libc_init_array(void);
extern int main(void);

void Reset_Handler(void) {
    SystemInit();
    for (uint32_t *from = _sidata, *to = _sdata; to < _edata;)
        *to++ = *from++;
#ifndef SKIP_ZEROING
    for (uint32_t *to = _sbss; to < _ebss;)
        *to++ = 0;
#endif
    __libc_init_array();
    exit(main());
}
