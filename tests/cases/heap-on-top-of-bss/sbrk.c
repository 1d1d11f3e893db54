#include "../common.h"

void *_sbrk(int increment) {
    static char *top = (char *)_edata;
    top += increment;
    return top - increment;
}
