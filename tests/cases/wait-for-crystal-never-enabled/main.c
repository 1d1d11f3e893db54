#include "../common.h"

void SystemInit(void) {
    enable_fpu();
    while (!(RCC_CR & RCC_HSERDY)) {}
}

int main(void) { return 0; }
