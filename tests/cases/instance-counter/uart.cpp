#include "channel.h"
Channel uart_dma;
