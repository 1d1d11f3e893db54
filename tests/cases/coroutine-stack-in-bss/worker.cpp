#include "../common.h"
extern "C" int call_on_stack(int (*function)(), void *top);
uint32_t below[4];
uint64_t worker_stack[64];
uint32_t above[4];
static int work() {
    volatile int squares[32];
    for (int i = 0; i < 32; i++) squares[i] = i * i;
    return squares[9];
}
struct Worker {
    Worker() : result(call_on_stack(work, worker_stack + 64)) {}
    int result;
};
Worker worker;
int main() { return opaque(worker).result != 81 || opaque(below)[3] || opaque(above)[0]; }
