#include "../common.h"

int b = at_run_time(2);
int main() { return opaque(b) != 2; }
