#include "options.h"

[[gnu::noinline]] Features::Features() : tracing(0), watchdog(1), retries(at_run_time(3)) {}
Features enabled_features;
