#include "bus.h"

[[gnu::noinline]] Bus::Bus() : khz(at_run_time(400)), timeout_ms(10) {}
[[gnu::init_priority(200)]] Bus bus;
