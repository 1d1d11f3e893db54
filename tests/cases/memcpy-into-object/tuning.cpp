#include "tuning.h"

[[gnu::noinline]] Tuning::Tuning() : proportional(at_run_time(100)), integral(10), derivative(1) {}
Tuning tuning;
