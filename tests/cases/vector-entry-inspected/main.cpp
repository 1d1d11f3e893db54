#include "../common.h"

extern "C" void (*const vector_table[48])();
extern "C" void Default_Handler();
HANDLER SysTick_Handler() { BARRIER(); }
bool has_tick = opaque(vector_table)[15] != Default_Handler;
int main() { return !opaque(has_tick); }
