#include "../common.h"
#include "tasks.h"
Task blink(500);
int main() { return opaque(tasks).head != &blink || blink.next->period != 1; }
