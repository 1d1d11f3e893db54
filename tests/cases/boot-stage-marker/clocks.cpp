#include "stage.h"
volatile int boot_stage = -1;
Step clocks(2);
