#include "../common.h"

volatile int guard_word;

static void seed_stack_guard(void) { guard_word = 0x5AFE; }
__attribute__((used, section(".preinit_array"))) static const Initializer hook = seed_stack_guard;

int main(void) { return guard_word != 0x5AFE; }
