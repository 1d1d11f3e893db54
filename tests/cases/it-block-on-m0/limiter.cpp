#include "../common.h"

struct Limiter {
    Limiter() {
        __asm volatile("cmp r0, r0\n.inst.n 0xBF08 @ it eq\nnop" ::: "cc");
    }
};
Limiter limiter;

int main() { return 0; }
