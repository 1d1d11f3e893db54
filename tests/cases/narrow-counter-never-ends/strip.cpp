#include "../common.h"

volatile uint8_t pixels[300];

struct Strip {
    Strip() {
        for (volatile uint8_t led = 0; led < at_run_time(300); led = led + 1) pixels[led] = 0;
    }
};
Strip strip;

int main() { return 0; }
