#include "pin.h"

volatile int strap = 2;
constinit Pin status_pin;
Pin spare_pin(strap);
