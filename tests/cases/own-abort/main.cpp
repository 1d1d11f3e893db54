#include "../common.h"

extern "C" [[gnu::noinline]] void abort() {
    for (;;) BARRIER();
}
struct Radio {
    Radio() {
        if (at_run_time(1)) abort();
    }
} radio;
int main() {}
