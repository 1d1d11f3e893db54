#include "../common.h"

[[gnu::section(".ramfunc"), gnu::noinline, gnu::long_call]] int twice(int x) { return 2 * x; }
int result = twice(at_run_time(3));
int main() { return opaque(result) != 6; }
