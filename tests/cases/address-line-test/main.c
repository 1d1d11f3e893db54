#include "../common.h"

volatile int gain = 7, limits[5] = {1, 2, 3}, errors[300], frames;
int main(void) { return gain != 7 || limits[2] != 3 || errors[299] || frames; }
