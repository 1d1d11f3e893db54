volatile int crystal = 48;

struct Clock {
    Clock() : hz(crystal) {}
    int hz;
};
extern Clock clock_;

struct Uart {
    Uart() : divisor(clock_.hz / 4) {}
    int divisor;
};
Uart uart;
Clock clock_;

int main() { return uart.divisor != 12; }
