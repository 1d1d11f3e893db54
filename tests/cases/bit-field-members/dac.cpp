#include "unit.h"
Present present;
Unit dac(at_run_time(8));
static bool dac_announced = (present.dac = 1);
int main() { return opaque(present).count != 2 || !present.adc || opaque(adc).bits + opaque(dac).bits != 20; }
