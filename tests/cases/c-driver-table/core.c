#include "drivers.h"
const struct driver *drivers[4];
int driver_count;
DRIVER(1)
int main(void) { return driver_count != 3; }
