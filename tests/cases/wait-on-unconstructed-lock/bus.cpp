#include "semaphore.h"

[[gnu::noinline]] Semaphore::Semaphore(int tokens) : count(tokens) {}
Semaphore bus_lock(at_run_time(1));
