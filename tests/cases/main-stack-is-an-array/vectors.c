#include "../common.h"
void Reset_Handler(void);
__attribute__((section(".noinit"))) static struct {
    uint64_t words[256];
} main_stack;
__attribute__((used, section(".isr_vector"))) const Initializer vector_table[2] = {
    (Initializer)(&main_stack + 1), Reset_Handler};
