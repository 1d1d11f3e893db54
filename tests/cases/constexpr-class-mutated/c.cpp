#include "stats.h"

Probe third;

int main() { return stats.count() != 3; }
