extern "C" void print(const char *text);

volatile int adc_reading = 2048;

struct Banner {
    explicit Banner(const char *text) : text(text) { print(text); }
    const char *text;
};

struct Battery {
    Battery() : millivolts(adc_reading * 6600 / 4096) { print(millivolts > 3000 ? "battery ok\n" : "battery low\n"); }
    int millivolts;
};

Banner banner("hello from a Cortex-M0\n");
Battery battery;

int main() {
    print("in main\n");
    return !banner.text || battery.millivolts != 3300;
}
