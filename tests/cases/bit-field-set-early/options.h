#pragma once
#include "../common.h"

struct Features {
    Features();
    unsigned tracing : 1, watchdog : 1, retries : 4;
};
extern Features enabled_features;
