#include "../common.h"
volatile int bus_khz;
struct Display {
    Display() : frame_ms(8000 / bus_khz) {}
    int frame_ms;
};
Display display;
int main() {
    bus_khz = 400;
    for (int i = 0; i < 2000; i++) BARRIER();
    __libc_init_array();
    BARRIER();
    return opaque(display).frame_ms != 20;
}
