#include <vector>

#include "../common.h"

std::vector<int> samples;

struct Sampler {
    Sampler() {
        for (int i = 0; i < 100'000; i++) samples.push_back(i);
    }
};
Sampler sampler;

int main() { return 0; }
