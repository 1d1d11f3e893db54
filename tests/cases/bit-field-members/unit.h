#pragma once
#include "../common.h"
struct Present {
    unsigned adc : 1, dac : 1, count : 6;
};
extern Present present;
struct Unit {
    explicit Unit(unsigned bits) : bits(bits), enabled(1) { present.count++; }
    unsigned bits : 5, enabled : 1, spare : 26;
};
extern Unit adc, dac;
