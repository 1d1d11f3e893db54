volatile int strap = 96;

struct Options {
    Options() : baud(strap * 100), bits(8) {}
    int baud, bits;
};

struct Uart {
    Uart() : baud(defaults.baud), bits(defaults.bits) {}
    int baud, bits;
    static Options defaults;
};
Uart console;
Options Uart::defaults;

int main() { return console.baud != 9600; }
