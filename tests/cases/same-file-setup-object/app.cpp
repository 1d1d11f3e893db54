int uart_rate();
volatile int mode = 2;

struct App {
    App() : mode(::mode) {}
    int mode;
};
App app;

int main() { return uart_rate() != 192 || app.mode != 2; }
