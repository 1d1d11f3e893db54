#include "../common.h"

struct Kernel {
    Kernel() {
        SCB_ICSR = ICSR_PENDSVSET;
        __asm volatile("dsb\nisb" ::: "memory");
    }
};
Kernel kernel;
