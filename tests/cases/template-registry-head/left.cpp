#include "tracked.h"
Wheel left;
