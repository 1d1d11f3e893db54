#include "squares.h"

volatile int factor = 2;
const std::array<int, 16> squares = [] {
    std::array<int, 16> table{};
    for (int i = 0; i < 16; i++) table[i] = i * i * factor;
    return table;
}();
