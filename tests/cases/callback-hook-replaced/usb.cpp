#include "../common.h"
static int discard(char) { return -1; }
int (*put_char)(char) = discard;
struct Usb {
    Usb() : endpoint(at_run_time(1)) {
        put_char = [](char c) -> int { return c; };
    }
    volatile int endpoint;
};
Usb usb;
