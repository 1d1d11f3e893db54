#include "console.h"

#include "registers.h"

extern "C" uint32_t apb1_clock_hz;

Console::Console(uint32_t baud) : bytes_sent_(0) {
    SET_BITS(RCC_APB1ENR, RCC_USART2EN);
    USART2_BRR = apb1_clock_hz / baud;
    USART2_CR1 = USART_UE | USART_TE;
}

Console::~Console() { USART2_CR1 = 0; }

void Console::print(const char *text) {
    for (; *text; text++, bytes_sent_++) {
        while (!(USART2_SR & USART_TXE)) {}
        USART2_DR = *text;
    }
}

// The priority, not the link order, puts the console ahead of its users.
[[gnu::init_priority(101)]] Console console(115'200);
