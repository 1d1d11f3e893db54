#pragma once
#include <cstring>

#include "../common.h"
extern char scratch[32];
inline int measure(const char *text) {
    memset(opaque(scratch), 0, sizeof scratch);
    strcpy(opaque(scratch), text);
    return strlen(opaque(scratch));
}
