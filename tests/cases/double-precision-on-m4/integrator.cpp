#include "../common.h"

struct Integrator {
    Integrator() {
        __asm volatile(".inst.w 0xEE300B00 @ vadd.f64 d0, d0, d0" ::: "d0");
    }
};
Integrator integrator;

int main() { return 0; }
