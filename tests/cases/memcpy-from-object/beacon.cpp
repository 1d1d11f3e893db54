#include <cstring>

#include "identity.h"

struct Beacon {
    Beacon() { std::memcpy(payload, &identity, at_run_time(sizeof identity)); }
    uint8_t payload[sizeof(Identity)];
};
Beacon beacon;

int main() { return opaque(beacon).payload[5] != 0x45 || opaque(identity).revision != 3; }
