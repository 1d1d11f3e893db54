#include "../common.h"

struct Queue {
    [[gnu::noinline]] Queue() : capacity(at_run_time(8)), count(0) {}
    void push(char byte) {
        if (count < capacity) bytes[count++] = byte;
    }
    int capacity, count;
    char bytes[8];
};
Queue received;

HANDLER IRQ0_Handler() { received.push('x'); }

int main() { return opaque(received).count != 1; }
