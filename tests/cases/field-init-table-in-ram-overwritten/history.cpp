#include "../common.h"

[[gnu::section(".history")]] uint32_t history[4];

[[gnu::noinline]] void clear_history(int entries) {
    for (int i = 0; i < entries; i++) (&opaque(history[0]))[i] = 0xE000ED89;
}

[[gnu::constructor(101)]] static void start_history() { clear_history(at_run_time(6)); }
