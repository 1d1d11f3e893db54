#include "../common.h"

void start(void) {
    enable_fpu();
    copy_data();
    zero_bss();
    run_program();
}
int main(void) { return 0; }
