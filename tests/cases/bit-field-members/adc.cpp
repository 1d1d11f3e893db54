#include "unit.h"
Unit adc(at_run_time(12));
static bool adc_announced = (present.adc = 1);
