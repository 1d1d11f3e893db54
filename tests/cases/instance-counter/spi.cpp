#include "../common.h"
#include "channel.h"
Channel spi_dma;
int main() { return opaque(uart_dma).index + opaque(spare_dma).index + opaque(spi_dma).index != 0 + 1 + 2; }
