#include "crc.h"

static std::array<uint8_t, 256> make_table(int polynomial) {
    std::array<uint8_t, 256> table;
    for (int byte = 0; byte < 256; byte++) {
        uint8_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc & 0x80 ? crc << 1 ^ polynomial : crc << 1;
        table[byte] = crc;
    }
    return table;
}
const std::array<uint8_t, 256> crc_table = make_table(at_run_time(7));

uint8_t crc8(const char *text) {
    uint8_t crc = 0;
    while (*text) crc = crc_table[crc ^ *text++];
    return crc;
}
