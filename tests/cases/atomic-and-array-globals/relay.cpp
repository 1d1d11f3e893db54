#include "pin.h"
Pin relay(5, true);
int main() { return pins_claimed != 3 || outputs.count() != 2 || owners[13]->order != 0; }
