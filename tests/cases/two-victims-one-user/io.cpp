#include "devices.h"

Rail io_rail(at_run_time(3300));
