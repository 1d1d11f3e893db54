#include "../common.h"

HANDLER PendSV_Handler() { SCB_ICSR = ICSR_PENDSVSET; }
struct Kernel {
    Kernel() {
        SCB_ICSR = ICSR_PENDSVSET;
        __asm volatile("dsb\nisb");
    }
} kernel;
int main() {}
