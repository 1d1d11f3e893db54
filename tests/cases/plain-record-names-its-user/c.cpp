#include "trace.h"

Module gui("gui");

int main() { return gui.result != 'g' + 1; }
