#include "../common.h"
volatile uint32_t elapsed_ms;
static void delay_ms(uint32_t ms) {
    for (elapsed_ms = 0; elapsed_ms < ms; elapsed_ms = elapsed_ms + 1) {
        for (volatile int spin = 0; spin < 4000; spin = spin + 1) {}
    }
}
struct Panel {
    Panel() {
        delay_ms(250);
        awake = at_run_time(1);
    }
    int awake;
};
Panel panel;
int main() { return !opaque(panel).awake; }
