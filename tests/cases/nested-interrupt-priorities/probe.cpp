#include "../common.h"
volatile uint32_t history;
static void note(uint32_t step) { history = history << 4 | step; }
static void pend(volatile uint32_t &reg, uint32_t bit) {
    reg = bit;
    __asm volatile("dsb\nisb" ::: "memory");
}
HANDLER SysTick_Handler() { note(2); }
HANDLER PendSV_Handler() { note(4); }
HANDLER IRQ0_Handler() {
    note(1);
    pend(SCB_ICSR, ICSR_PENDSVSET);
    pend(SCB_ICSR, 1u << 26);  // PENDSTSET
    note(3);
}
struct Probe {
    Probe() {
        SCB_SHPR3 = 0x40u << 24 | 0xC0u << 16;  // SysTick, PendSV
        NVIC_IPR0 = 0x80;
        NVIC_ISER = 1;
        pend(NVIC_ISPR, 1);
        while ((history & 15) != 4) {}
        seen = history;
        if (seen != 0x1234) abort();
    }
    uint32_t seen;
};
Probe probe;
int main() { return opaque(probe).seen != 0x1234; }
