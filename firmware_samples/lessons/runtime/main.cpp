#include <stdio.h>

struct Queue {
    Queue(int size) : slots(new int[size]) {
        printf("a queue of %d slots\n", size);
    }
    int *slots;
};
Queue queue(16);

int main() { return queue.slots == nullptr; }
