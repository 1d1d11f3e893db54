/* Correct startup code. Everything is weak, so that a program can replace the one part that it is about. */
#include <stdint.h>
#include <stdlib.h>

extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];
extern void __libc_init_array(void);
extern int main(void);

__attribute__((weak)) void SystemInit(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20;
    __asm volatile("dsb\nisb");
#endif
}

__attribute__((weak, noreturn)) void Reset_Handler(void) {
    SystemInit();
    for (uint32_t *from = _sidata, *to = _sdata; to < _edata;) *to++ = *from++;
    for (uint32_t *to = _sbss; to < _ebss;) *to++ = 0;
    __asm volatile("" ::: "memory");
    __libc_init_array();
    exit(main());
}

void Default_Handler(void) {
    for (;;) {}
}

#define HANDLER(name) void name(void) __attribute__((weak, alias("Default_Handler")))
HANDLER(NMI_Handler);
HANDLER(HardFault_Handler);
HANDLER(SVC_Handler);
HANDLER(PendSV_Handler);
HANDLER(SysTick_Handler);
HANDLER(IRQ0_Handler);

typedef void (*Vector)(void);
__attribute__((weak, used, section(".isr_vector"))) const Vector vector_table[48] = {
    (Vector)_estack, Reset_Handler, NMI_Handler, HardFault_Handler,
    [4 ... 6] = Default_Handler,
    [11] = SVC_Handler, [14] = PendSV_Handler, [15] = SysTick_Handler, [16] = IRQ0_Handler,
    [17 ... 47] = Default_Handler,
};
