volatile int baud = 96;

struct Uart {
    Uart() : rate(baud), on(false) {}
    int rate;
    volatile bool on;
};
Uart uart;
static struct Setup {
    Setup() {
        uart.rate *= 2;
        uart.on = true;
    }
} setup;
int uart_rate() { return uart.on ? uart.rate : 0; }
