#include "../common.h"

static char pool[256];
[[gnu::noinline]] void *operator new[](size_t size) {
    static size_t used;
    if (used + size > sizeof pool) abort();
    used += size;
    return pool + used - size;
}
char *frame = new char[at_run_time(1000)];
int main() { return !opaque(frame); }
