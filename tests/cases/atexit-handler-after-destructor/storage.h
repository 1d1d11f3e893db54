#pragma once
#include "../common.h"

struct Storage {
    Storage();
    ~Storage();
    volatile int mounted;
};
extern Storage storage;
