#include "../common.h"
#include "channel.h"
Channel spi_dma;
int main() { return opaque(uart_dma).index != 0 || opaque(spare_dma).index != 1 || opaque(spi_dma).index != 2; }
