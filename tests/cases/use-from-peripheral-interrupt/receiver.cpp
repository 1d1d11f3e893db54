#include "../common.h"

struct Receiver {
    Receiver() {
        NVIC_ISPR = 1;
        NVIC_ISER = 1;
        __asm volatile("dsb\nisb" ::: "memory");
    }
};
Receiver receiver;
