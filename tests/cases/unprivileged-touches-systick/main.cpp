#include "../common.h"

struct Kernel {
    Kernel() {
        __asm volatile("msr control, %0\nisb" : : "r"(1));
        SYST_RVR = 100;
    }
} kernel;
int main() {}
