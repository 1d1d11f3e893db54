#include "../common.h"

char *frame = new char[at_run_time(6000)];
int main() { return !opaque(frame); }
