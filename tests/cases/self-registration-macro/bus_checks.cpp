#include "check.h"
CHECK(i2c, 8);
