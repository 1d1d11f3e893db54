#pragma once
#include "../common.h"

struct Semaphore {
    explicit Semaphore(int tokens);
    void take() {
        while (count == 0) {}
        count = count - 1;
    }
    volatile int count;
};
extern Semaphore bus_lock;
