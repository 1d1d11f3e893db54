#include "../common.h"

struct Button {
    Button() {
        NVIC_ISPR = 1 << 6;
        NVIC_ISER = 1 << 6;
        __asm volatile("dsb\nisb");
    }
};
Button button;

int main() { return 0; }
