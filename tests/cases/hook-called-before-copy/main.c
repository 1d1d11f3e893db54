#include "../common.h"

static void default_clock(void) { BARRIER(); }
void (*volatile clock_hook)(void) = default_clock;
void SystemInit(void) {
    enable_fpu();
    clock_hook();
}
int main(void) { return 0; }
