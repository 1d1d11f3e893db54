#define LOG_LEVEL 2
#include "log.h"
extern int uart_tag;
int spi_tag = opaque(file_log).level;
int main() { return opaque(uart_tag) != 1 || opaque(spi_tag) != 2; }
