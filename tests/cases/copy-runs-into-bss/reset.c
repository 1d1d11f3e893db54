#include "../common.h"

__attribute__((section(".bss.first"))) volatile int errors;
volatile int gain = 3, samples[40];
void Reset_Handler(void) {
    enable_fpu();
    zero_bss();
    copy_words(_sidata, _sdata, _edata + 2);
    run_program();
}
int main(void) { return errors || samples[9] || gain != 3; }
