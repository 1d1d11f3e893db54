#include "clocks.h"
extern int timer_period;
int uart_divisor = (clocks.users++, clocks.core_hz / 9600);
int main() { return timer_period != 48000 || uart_divisor != 5000 || clocks.users != 2; }
