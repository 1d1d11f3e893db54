#include "../common.h"
#include "buzzer.h"
Buzzer *Buzzer::instance = nullptr;
Buzzer::Buzzer() : pitch(at_run_time(440)), beeps(0) { instance = this; }
Buzzer buzzer;
