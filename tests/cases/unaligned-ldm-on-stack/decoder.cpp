#include "../common.h"

struct Decoder {
    Decoder() {
        alignas(4) uint8_t frame[16] = {};
        __asm volatile("ldm %0, {r2, r3}" : : "r"(frame + 1) : "r2", "r3", "memory");
    }
};
Decoder decoder;

int main() { return 0; }
