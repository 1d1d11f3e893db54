#include "../common.h"

int page_bytes = at_run_time(2048);
