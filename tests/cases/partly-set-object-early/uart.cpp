#include "uart.h"

volatile int strap = 9600;
Uart::Uart() : baud_(strap) {}
Uart uart;
