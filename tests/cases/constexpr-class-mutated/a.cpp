#include "stats.h"

Probe first;
