#include "../common.h"

extern "C" void *sbrk(int);
[[gnu::noinline]] static int sum(int depth) {
    volatile char pad[200];
    pad[0] = 1;
    return depth ? sum(depth - 1) + pad[0] : 0;
}
static int work() {
    opaque(*(char *)sbrk(12000)) = 1;
    sbrk(-12000);
    return sum(at_run_time(50));
}
int total = work();
int main() { return opaque(total) != 50; }
