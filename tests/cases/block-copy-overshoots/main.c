#include "../common.h"

volatile int gain = 7, offset = -2, errors, frames;
int main(void) { return gain != 7 || offset != -2 || errors || frames; }
