#include "radio.h"

volatile int home_channel = 11;

struct Mesh {
    Mesh() : channel(home_channel) { radio.begin(channel); }
    int channel;
};
Mesh mesh;

int main() { return !radio.ready(); }
