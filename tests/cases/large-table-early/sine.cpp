#include "sine.h"

volatile int step = 2;
Sine::Sine() {
    for (int i = 0; i < 4000; i++) table[i] = i * step;
}
Sine sine;
