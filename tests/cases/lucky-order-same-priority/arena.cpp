#include "heap.h"

[[gnu::noinline]] Arena::Arena() : size(at_run_time(4096)), used(0) {}
[[gnu::init_priority(200)]] Arena arena;
