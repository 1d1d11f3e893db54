#include "../common.h"

int slots_taken;

struct Slot {
    Slot() : index(opaque(slots_taken)++) {}
    int index;
};
Slot slot;

int main() { return opaque(slot).index != 0; }
