#include "../common.h"

volatile int jobs = 1000;
HANDLER PendSV_Handler() {
    jobs = jobs - 1;
    SCB_ICSR = jobs ? ICSR_PENDSVSET : 0;
}
struct Kernel {
    Kernel() {
        SCB_ICSR = ICSR_PENDSVSET;
        __asm volatile("dsb\nisb" ::: "memory");
        if (jobs) abort();
    }
} kernel;
int main() {}
