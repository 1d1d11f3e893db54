#pragma once
#include <array>
#include <atomic>
#include <bitset>
struct Pin;
extern std::atomic<int> pins_claimed;
extern std::array<const Pin *, 16> owners;
extern std::bitset<16> outputs;
struct Pin {
    Pin(int number, bool output) : order(pins_claimed++) {
        owners[number] = this;
        outputs[number] = output;
    }
    int order;
};
