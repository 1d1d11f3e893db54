#include "../common.h"

volatile char before[40], history[64], after[40];

struct Frame {
    Frame() : pixels(static_cast<char *>(malloc(at_run_time(256)))) {
        for (int i = 0; i < 256; i++) pixels[i] = 1;
    }
    volatile char *pixels;
};
Frame frame;

int main() { return before[20] + history[32] + after[20]; }
