#include "../common.h"
#include "clocks.h"
struct Clocks clocks;
static void measure(void) { clocks = (struct Clocks){at_run_time(48000000), 0}; }
__attribute__((used, section(".preinit_array"))) static const Initializer hook = measure;
