#include "../common.h"
static unsigned state;
static int seeded;
static void seed_once(void) {
    if (seeded) return;
    state = at_run_time(42);
    seeded = 1;
}
unsigned next_random(void) {
    seed_once();
    return ++state;
}
__attribute__((constructor)) static void random_init(void) { seed_once(); }
