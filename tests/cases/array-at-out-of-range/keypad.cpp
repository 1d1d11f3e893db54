#include <array>

#include "../common.h"

std::array<int, 12> keys;

struct Keypad {
    Keypad() {
        opaque(keys).at(at_run_time(12)) = 1;
    }
};
Keypad keypad;

int main() { return 0; }
