/* The few registers that the samples touch. */
#pragma once
#include <stdint.h>

#define REG(address) (*(volatile uint32_t *)(address))
/* C++20 deprecates |= on a volatile. */
#define SET_BITS(reg, bits) ((reg) = (reg) | (bits))

/* ARMv7-M Architecture Reference Manual (DDI 0403), B3.2 to B3.4 and C1.8. */
#define SYST_CSR REG(0xE000E010)
#define SYST_RVR REG(0xE000E014)
#define SYST_CVR REG(0xE000E018)
#define NVIC_ISER REG(0xE000E100)
#define NVIC_ISPR REG(0xE000E200)
#define NVIC_IPR0 REG(0xE000E400)
#define SCB_ICSR REG(0xE000ED04)
#define SCB_VTOR REG(0xE000ED08)
#define SCB_AIRCR REG(0xE000ED0C)
#define SCB_CCR REG(0xE000ED14)
#define SCB_SHPR3 REG(0xE000ED20)
#define SCB_CPACR REG(0xE000ED88)
#define DEMCR REG(0xE000EDFC)
#define DWT_CTRL REG(0xE0001000)
#define DWT_CYCCNT REG(0xE0001004)
enum { SYST_ENABLE = 1 << 0, SYST_TICKINT = 1 << 1, SYST_CLKSOURCE = 1 << 2, SYST_COUNTFLAG = 1 << 16 };
enum { ICSR_PENDSVSET = 1 << 28, AIRCR_SYSRESETREQ = 0x05FA0004 };

/* STM32F4 reference manual (RM0090). */
#define RCC_CR REG(0x40023800)
#define RCC_PLLCFGR REG(0x40023804)
#define RCC_CFGR REG(0x40023808)
#define RCC_AHB1ENR REG(0x40023830)
#define RCC_APB1ENR REG(0x40023840)
#define FLASH_ACR REG(0x40023C00)
#define USART2_SR REG(0x40004400)
#define USART2_DR REG(0x40004404)
#define USART2_BRR REG(0x40004408)
#define USART2_CR1 REG(0x4000440C)
enum { RCC_HSEON = 1 << 16, RCC_HSERDY = 1 << 17, RCC_PLLON = 1 << 24, RCC_PLLRDY = 1 << 25, RCC_USART2EN = 1 << 17 };
enum { USART_TE = 1 << 3, USART_TXE = 1 << 7, USART_UE = 1 << 13 };

static inline void enable_fpu(void) {
#ifdef __ARM_FP
    SET_BITS(SCB_CPACR, 0xFu << 20);
    __asm volatile("dsb\nisb" ::: "memory");
#endif
}

/* `mode` is SYST_TICKINT, or 0 to count without interrupts. */
static inline void start_systick(uint32_t period, uint32_t mode) {
    SYST_RVR = period - 1;
    SYST_CVR = 0;
    SYST_CSR = SYST_ENABLE | SYST_CLKSOURCE | mode;
}
