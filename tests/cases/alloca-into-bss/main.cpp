#include "../common.h"
#include <string.h>
char journal[12000];
[[gnu::noinline]] static int sort(int size) {
    char *scratch = (char *)__builtin_alloca(size);
    memset(scratch, 1, size);
    return opaque(*scratch);
}
int sorted = sort(at_run_time(6000));
int main() { return opaque(journal)[11999]; }
