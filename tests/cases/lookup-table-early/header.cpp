#include "crc.h"

struct Header {
    Header() : checksum(crc8("boot")) {}
    uint8_t checksum;
};
Header header;

int main() { return opaque(header).checksum != crc8("boot"); }
