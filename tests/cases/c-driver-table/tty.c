#include "drivers.h"
DRIVER(4)
