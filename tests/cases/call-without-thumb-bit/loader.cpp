#include "../common.h"

void rom_routine() { BARRIER(); }

struct Loader {
    Loader() {
        reinterpret_cast<void (*)()>(at_run_time(reinterpret_cast<int>(rom_routine)) & ~1)();
    }
};
Loader loader;

int main() { return 0; }
