#include "../common.h"

char name[301] = "probe";
volatile char mode = 3, seen;
char samples[1003];
int main(void) {
    BARRIER();
    return name[at_run_time(1)] != 'r' || mode != 3 || seen || samples[at_run_time(1002)];
}
