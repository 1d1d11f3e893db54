#include "../common.h"

struct Pin {
    [[gnu::noinline]] explicit Pin(int number) : mask(1 << number) {}
    int mask;
};
static Pin pins[] = {Pin(at_run_time(2)), Pin(at_run_time(5)), Pin(at_run_time(9))};

int pin_mask(int index) { return opaque(pins)[index].mask; }
