#include "../common.h"

int main(void) {
    volatile uint64_t aligned = 0;
    return at_run_time((int)&aligned) % 8 != 0;
}
