#include "drivers.h"
DRIVER(90)
