#include "../common.h"
uint32_t stack_top = REG(at_run_time(0));
int main() { return opaque(stack_top) != reinterpret_cast<uintptr_t>(_estack); }
