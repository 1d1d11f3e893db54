#include "clock.h"

constinit Clock core_clock(8'000'000, 21);
