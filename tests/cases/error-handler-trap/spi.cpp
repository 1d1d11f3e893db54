#include "../common.h"

extern "C" [[gnu::noinline]] void Error_Handler() {
    __asm volatile("cpsid i");
    for (;;) BARRIER();
}

static bool spi_init(int prescaler) { return (prescaler & (prescaler - 1)) == 0; }

struct Spi {
    Spi() {
        if (!spi_init(at_run_time(3))) Error_Handler();
    }
};
Spi spi;

int main() { return 0; }
