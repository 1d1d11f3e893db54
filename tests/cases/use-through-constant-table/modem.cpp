#include "device.h"

Device modem(at_run_time(200));
