#include "../common.h"

extern char _end[];
void *_sbrk(int increment) {
    static char *top = _end;
    if (top + increment > _end + 4096) abort();
    top += increment;
    return top - increment;
}
