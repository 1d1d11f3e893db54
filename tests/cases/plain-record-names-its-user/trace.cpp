#include "trace.h"

Context context;
[[gnu::noinline]] int helper() { return context.name[0] + context.depth; }
Module core("core");
