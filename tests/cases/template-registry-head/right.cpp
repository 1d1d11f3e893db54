#include "../common.h"
#include "tracked.h"
Wheel right;
int main() { return opaque(Wheel::count) != 2 || !opaque(Wheel::head)->next; }
