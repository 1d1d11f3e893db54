#pragma once
#include "../common.h"

struct Arena {
    Arena();
    int size, used;
};
extern Arena arena;
