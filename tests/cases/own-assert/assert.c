#include "../common.h"

void __assert_func(const char *file, int line, const char *function, const char *text) {
    for (;;) {}
}
