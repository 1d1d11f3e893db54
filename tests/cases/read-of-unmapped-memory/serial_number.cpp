#include "../common.h"

struct SerialNumber {
    SerialNumber() {
        (void)at_run_time(REG(0x30001000));
    }
};
SerialNumber serial_number;

int main() { return 0; }
