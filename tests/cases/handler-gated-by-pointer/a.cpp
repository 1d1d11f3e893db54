#include "registers.h"

extern volatile unsigned ticks;

struct Warmup {
    Warmup() {
        start_systick(2000, SYST_TICKINT);
        while (ticks < 3) {}
        done = ticks;
    }
    unsigned done;
};
Warmup warmup;
