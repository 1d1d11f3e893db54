__attribute__((section(".dma_bss"))) volatile unsigned transfers_pending;
volatile unsigned transfers_done;

int main(void) { return transfers_pending || transfers_done; }
