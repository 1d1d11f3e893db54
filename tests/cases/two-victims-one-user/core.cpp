#include "devices.h"

Rail::Rail(int nominal) : low_mv(nominal - 100), high_mv(nominal + 100) {}
Rail core_rail(at_run_time(1200));
