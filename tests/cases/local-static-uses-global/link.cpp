#include "radio.h"

struct Link {
    Link() : khz(radio().tuned_khz) {}
    int khz;
};
Link uplink;

int main() { return opaque(uplink).khz != 868400; }
