#include "console.h"

#include <cstdint>

// USART2 and its clock (RM0090, the STM32F407's reference manual).
#define REGISTER(address) (*reinterpret_cast<volatile uint32_t *>(address))
#define RCC_APB1ENR REGISTER(0x40023840)
#define USART2_SR REGISTER(0x40004400)
#define USART2_DR REGISTER(0x40004404)
#define USART2_BRR REGISTER(0x40004408)
#define USART2_CR1 REGISTER(0x4000440C)
constexpr uint32_t USART2EN = 1u << 17, UE = 1u << 13, TE = 1u << 3, TXE = 1u << 7, CLOCK_HZ = 16'000'000;

Console::Console(unsigned baud) {
    RCC_APB1ENR = RCC_APB1ENR | USART2EN;
    USART2_BRR = CLOCK_HZ / baud;
    USART2_CR1 = UE | TE;
}

void Console::print(const char *text) {
    for (; *text; ++text, ++sent) {
        while (!(USART2_SR & TXE)) {}
        USART2_DR = *text;
    }
}

// The priority puts it ahead of every ordinary object, whatever the link order.
[[gnu::init_priority(101)]] Console console(115200);
