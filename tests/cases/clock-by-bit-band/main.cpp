#include "../common.h"

struct Board {
    Board() {
        REG(0x42000000 + 0x23830 * 32 + 2 * 4) = 1;
        REG(0x40020800) = 1;
        *(volatile uint8_t *)0x40023840 = 1;
        REG(0x40000028) = 15999, REG(0x4000002C) = 500, REG(0x40000014) = 1, REG(0x40000010) = 0, REG(0x40000000) = 1;
        while (!(REG(0x40000010) & 1)) {}
        REG(0x40013C0C) = 1;
        RCC_AHB1ENR = 0;
    }
} board;
int main() {}
