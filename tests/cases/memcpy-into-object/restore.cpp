#include <cstring>

#include "tuning.h"

static const int saved[3] = {120, 15, 4};

struct Restorer {
    Restorer() { std::memcpy(static_cast<void *>(&opaque(tuning)), saved, at_run_time(sizeof saved)); }
};
Restorer restorer;

int main() { return opaque(tuning).proportional != 120; }
