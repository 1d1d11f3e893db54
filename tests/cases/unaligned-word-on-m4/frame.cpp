#include "../common.h"
alignas(4) uint8_t frame[8] = {0xAA, 4, 3, 2, 1};
static uint32_t parse() {
    *reinterpret_cast<volatile uint16_t *>(&opaque(frame[5])) = 0xFFFF;
    return *reinterpret_cast<volatile uint32_t *>(&opaque(frame[1]));
}
uint32_t frame_length = parse();
int main() { return opaque(frame_length) != 0x01020304; }
