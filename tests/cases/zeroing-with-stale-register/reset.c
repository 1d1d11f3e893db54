#include "../common.h"

volatile int errors, gain = 3;
void Reset_Handler(void) {
    enable_fpu();
    copy_data();
    fill_words(_sbss, _ebss, at_run_time(0x20000000));
    run_program();
}
int main(void) { return errors || gain != 3; }
