#include "level.h"

struct Mixer {
    Mixer() : old(volume.value) {
        volume.value = knob;
        volume.changes = 1;
    }
    int old;
};
Mixer mixer;
