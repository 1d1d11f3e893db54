#include "sine.h"

int peak = sine.table[3900];

int main() { return peak != 7800; }
