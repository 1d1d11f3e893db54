#include "../common.h"
struct Filter {
    Filter() : taps(new int[16]()) {  // The heap lies above the stack here.
        volatile int window[64];
        for (int i = 0; i < 64; i++) window[i] = i;
        taps[3] = window[63];
    }
    int *taps;
};
Filter filter;
int main() { return opaque(filter).taps[3] != 63; }
