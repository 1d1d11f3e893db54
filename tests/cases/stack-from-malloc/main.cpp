#include "../common.h"

static volatile int result;
static void work() {
    volatile int local[40];
    for (int i = 0; i < 40; i++) local[i] = i;
    result = local[39];
}
struct Task {
    Task() {
        char *stack = (char *)malloc(1024);
        opaque(*(char *)malloc(64)) = 1;
        __asm volatile("mov r4, sp\nmov sp, %0\nblx %1\nmov sp, r4"
                       :
                       : "l"(stack + 1024), "l"(work)
                       : "r0", "r1", "r2", "r3", "r4", "r12", "lr", "memory", "cc");
    }
} task;
int main() { return result != 39; }
