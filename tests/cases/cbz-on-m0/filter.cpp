#include "../common.h"

struct Filter {
    Filter() {
        register int taps __asm("r0") = at_run_time(4);
        __asm volatile(".inst.n 0xB100 @ cbz r0, past the nop\nnop" : : "r"(taps));
    }
};
Filter filter;

int main() { return 0; }
