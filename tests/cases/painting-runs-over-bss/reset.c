#include "../common.h"

volatile int errors, samples[40], gain = 3;
void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    fill_words(_edata, _estack - 256, 0xA5A5A5A5);
    run_program();
}
int main(void) { return errors || samples[2] || gain != 3; }
