#pragma once
struct Channel {
    Channel();
    static unsigned count;
    unsigned index;
};
extern Channel uart_dma, spare_dma;
