#include "../common.h"

struct Mixer {
    Mixer() {
        if (at_run_time(9) > 8) __builtin_trap();
    }
};
Mixer mixer;

int main() { return 0; }
