#include "../common.h"

volatile int gain = 7, limits[4] = {1}, errors;
int main(void) { return gain != 7 || limits[3] || errors; }
