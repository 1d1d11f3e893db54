#include "adc.h"

const float hal::Adc::volts_per_count = at_run_time(3300) / 4096e3f;
