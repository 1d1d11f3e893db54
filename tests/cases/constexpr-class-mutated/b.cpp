#include "stats.h"

volatile int reading = 9;
Stats stats;
Probe second;
