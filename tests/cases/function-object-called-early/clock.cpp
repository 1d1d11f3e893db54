#include <functional>

#include "../common.h"

std::function<int()> clock_source = [epoch = at_run_time(42)] { return epoch; };
