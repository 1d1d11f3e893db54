#include <vector>

#include "../common.h"

extern std::vector<int> samples;

struct Summary {
    ~Summary() {
        int sum = 0;
        for (int sample : opaque(samples)) sum += sample;
        total = sum;
    }
    volatile int total;
};
Summary summary;

int main() {
    atexit([] { BARRIER(); });  // newlib-nano runs no destructors unless atexit is linked.
    return samples.size() != 3;
}
