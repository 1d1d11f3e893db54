#include "odometer.h"
Odometer odometer;
Odometer *trip = new Odometer;
