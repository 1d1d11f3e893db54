#include "../common.h"

struct Radio {
    Radio() {
        if (at_run_time(1)) exit(3);
    }
} radio;
int main() {}
