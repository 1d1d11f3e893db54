#include "../common.h"
#include "sink.h"
int first_line = opaque(sink).put(20);
int main() { return opaque(first_line) != 80 || opaque(sink).room != 80; }
