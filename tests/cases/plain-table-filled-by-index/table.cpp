#include "table.h"

volatile int base = 16;
Entry table[4];
void nothing() {}
Hook first(0);
