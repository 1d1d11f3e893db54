#include "../common.h"

struct Console {
    Console() {
        USART2_BRR = 139;
        USART2_CR1 = USART_UE | USART_TE;
        while (!(USART2_SR & USART_TXE)) {}
    }
};
Console console;

int main() { return 0; }
