#include "parts.h"

int limit = option * 2;
extern Uart uart;

int main() { return limit != 18 || uart.baud != 9; }
