#include "clock.h"
#include "say.h"

struct Uart {
    Uart(int baud) : divisor(core_clock.hz / baud) {}
    int divisor;
};
Uart uart(115'200);

int main() { say(uart.divisor ? "uart works\n" : "uart is dead\n"); }
