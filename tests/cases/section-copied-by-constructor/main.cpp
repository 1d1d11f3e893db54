#include "../common.h"
#include <string.h>
extern "C" char _sifast[], _sfast[], _efast[];
[[gnu::section(".fast.data")]] volatile int taps[4] = {1, 2, 3, 4};
[[gnu::section(".fast.text"), gnu::noinline, gnu::long_call]] int twice(int x) { return 2 * x; }
int first = at_run_time(5);
struct Driver {
    int result;
    Driver() {
        memcpy(_sfast, _sifast, _efast - _sfast);
        BARRIER();
        result = twice(taps[2]);
    }
} driver;
int main() { return opaque(driver).result != 6 || opaque(first) != 5; }
