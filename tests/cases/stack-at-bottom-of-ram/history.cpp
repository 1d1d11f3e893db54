#include "../common.h"
int depth = 24;
struct History {
    History() : samples(new int[depth]) {
        volatile int scratch[200];
        for (int i = 0; i < 200; i++) scratch[i] = i;
        samples[0] = scratch[199];
    }
    int *samples;
};
History history;
int main() { return opaque(history).samples[0] != 199; }
