#include "../common.h"

struct Uart {
    Uart() {
        SET_BITS(RCC_APB1ENR, 1 << 4);
        REG(0x40011008) = 0x683;
        REG(0x4001100C) = USART_UE;
    }
} uart;
int main() {}
