#include "../common.h"

__attribute__((section(".noinit.a"), aligned(8))) volatile uint32_t guard[16];
__attribute__((section(".noinit.b"), aligned(8))) uint32_t thread_stack[4];
void SVC_Handler(void) {}
__attribute__((constructor)) static void start_thread(void) {
    for (int i = 0; i < 16; i++) guard[i] = 0;
    __asm volatile("msr psp, %0\nmsr control, %1\nisb\nsvc 0\nmsr control, %2\nisb"
                   :
                   : "l"(thread_stack + 4), "l"(2), "l"(0)
                   : "memory");
}
int main(void) { return guard[12] || guard[13] || guard[14] || guard[15]; }
