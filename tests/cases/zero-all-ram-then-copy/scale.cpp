#include "../common.h"
volatile int gains[4] = {0, 2, 4, 0}, tare;
struct Scale {
    Scale() : gain(gains[2] + tare) {}
    int gain;
};
Scale scale;
int main() { return opaque(scale).gain != 4; }
