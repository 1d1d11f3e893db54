#pragma once
#include "../common.h"
struct Log {
    explicit Log(int level) : level(at_run_time(level)) {}
    int level;
};
static Log file_log(LOG_LEVEL);
