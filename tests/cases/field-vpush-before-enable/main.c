#include "../common.h"

void SystemInit(void) {
    enable_fpu();
    __asm volatile("vmov.f32 s16, #1.0" ::: "s16");
}

int main(void) { return 0; }
