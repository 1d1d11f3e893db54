#include "table.h"

Hook third(2);

int main() { return third.filled != 3; }
