#include "../common.h"
volatile int steps;
static void first(void) { steps = steps * 10 + 1; }
static void second(void) { steps = steps * 10 + 2; }
__attribute__((used, section(".ctors"))) static const Initializer entries[] = {second, first};
int main(void) { return steps != 12; }
