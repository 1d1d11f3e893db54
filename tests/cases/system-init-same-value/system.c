#include "../common.h"
volatile uint32_t SystemCoreClock = 16000000, clock_errors;
void SystemInit(void) {
    enable_fpu();
    SystemCoreClock = 16000000;
    clock_errors = 0;
}
int main(void) { return SystemCoreClock != 16000000 || clock_errors; }
