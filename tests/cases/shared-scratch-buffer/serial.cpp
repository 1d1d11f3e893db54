#include "scratch.h"
int serial_length = measure("0042");
