#include "stage.h"
Step radio(3);
int main() { return boot_stage != 3; }
