#include "../common.h"
#include <setjmp.h>
static jmp_buf give_up;
volatile unsigned ticks;
HANDLER SysTick_Handler() { ticks = ticks + 1; }
[[gnu::noinline]] void poll() {
    for (unsigned t = ticks; ticks - t < 5;) {}
    if (ticks > 2000) longjmp(give_up, 1);
}
struct Radio {
    Radio() {
        start_systick(16000, SYST_TICKINT);
        if (!setjmp(give_up))
            for (;;) poll();
    }
} radio;
int main() {}
