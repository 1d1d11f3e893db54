#include "../common.h"
extern "C" const Initializer vector_table[48];
alignas(256) static Initializer ram_vectors[48];
static volatile int ticks;
struct Ticker {
    Ticker() {
        for (int i = 0; i < 48; i++) ram_vectors[i] = vector_table[i];
        ram_vectors[15] = [] { ticks = ticks + 1; };
        BARRIER();
        SCB_VTOR = reinterpret_cast<uintptr_t>(ram_vectors);
        start_systick(16'000, SYST_TICKINT);
        while (ticks < 3) __asm volatile("wfi");
        started_at = ticks;
    }
    int started_at;
};
Ticker ticker;
int main() { return opaque(ticker).started_at < 3; }
