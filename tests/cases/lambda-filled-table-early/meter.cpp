#include "squares.h"

int full_scale = [] { return squares[15] + squares[1]; }();

int main() { return full_scale != 452; }
