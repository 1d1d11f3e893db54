#include "../common.h"
struct Trigger {
    Trigger() : armed(at_run_time(1)) {
        __asm volatile("cpsid i" ::: "memory");
        NVIC_ISER = 1;
        NVIC_ISPR = 1;
    }
    volatile int armed;
};
Trigger trigger;
