#include "parts.h"

volatile int option = 9, data_register;
[[gnu::noinline]] void settle() { asm volatile("" ::: "memory"); }
Timer timer;
