#include "../common.h"

int pin_mask(int index);

struct Relay {
    Relay() : mask(pin_mask(1)) {}
    int mask;
};
Relay relay;

int main() { return opaque(relay).mask != 32; }
