#include "parts.h"

[[gnu::noinline]] Encoder::Encoder() : counts(at_run_time(1024)), counts_per_pole(counts / motor.poles) {}
Encoder encoder;
