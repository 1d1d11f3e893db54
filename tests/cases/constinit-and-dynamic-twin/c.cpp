#include "level.h"

extern Level brightness;

struct Meter {
    Meter() : shown(volume.value) {}
    int shown;
};
Meter meter;

int main() { return meter.shown != 7 || brightness.value != 7; }
