#include "check.h"
CHECK(ram, 1);
CHECK(flash, 2);
