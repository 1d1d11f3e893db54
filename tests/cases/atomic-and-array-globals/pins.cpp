#include "pin.h"
std::atomic<int> pins_claimed{0};
std::array<const Pin *, 16> owners{};
std::bitset<16> outputs;
Pin button(0, false);
