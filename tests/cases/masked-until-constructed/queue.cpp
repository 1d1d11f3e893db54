#include "../common.h"
struct Queue {
    Queue() : room(at_run_time(8)) { __asm volatile("cpsie i\nisb" ::: "memory"); }
    volatile int room;
};
Queue queue;
HANDLER IRQ0_Handler() { queue.room = queue.room - 1; }
int main() { return queue.room != 7; }
