volatile unsigned ticks;
struct Scheduler;
Scheduler *volatile running;

struct Scheduler {
    Scheduler() : slices(0), quantum(ticks) { running = this; }
    volatile unsigned slices, quantum;
};
Scheduler scheduler;
extern "C" [[gnu::used]] void SysTick_Handler() {
    ticks = ticks + 1;
    if (Scheduler *s = running) s->slices = s->slices + 1;
}
