#include "ring.h"
#include <cstdlib>

volatile int done;

struct Pump {
    ~Pump() {
        if (!rings[0].room) std::_Exit(1);
    }
} pump;

int main() {
    std::atexit([] { done = 1; });
    return 0;
}
