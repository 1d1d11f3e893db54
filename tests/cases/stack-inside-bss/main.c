#include "../common.h"

volatile int gain = 7, errors;
uint64_t main_stack[256];
void start(void) {
    enable_fpu();
    copy_data();
    run_program();
}
int main(void) { return gain != 7 || errors; }
