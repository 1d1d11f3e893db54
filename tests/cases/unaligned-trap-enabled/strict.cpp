#include "../common.h"

alignas(4) uint8_t record[8];

struct Strict {
    Strict() {
        SET_BITS(SCB_CCR, 1 << 3);
        __asm volatile("dsb\nisb\nldr r2, [%0]" : : "r"(record + 1) : "r2", "memory");
    }
};
Strict strict;

int main() { return 0; }
