#include <stddef.h>

extern char _end[];

void *_sbrk(ptrdiff_t increment) {
    static char *top = _end;
    top += increment;
    return top - increment;
}
