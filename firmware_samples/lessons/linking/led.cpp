#include "say.h"

struct Led { Led() { say("led ready\n"); } };
Led led;

int blinks;
void blink(int times) { blinks += times; }
