#include "../common.h"

volatile int gain = 3;
__attribute__((section(".tail"))) volatile char unit[3] = "mV";
void Reset_Handler(void) {
    enable_fpu();
    copy_words(_sidata, _sdata, _sdata + ((char *)_edata - (char *)_sdata) / 4);
    zero_bss();
    run_program();
}
int main(void) { return gain != 3 || unit[1] != 'V'; }
