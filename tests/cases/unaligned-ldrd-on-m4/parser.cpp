#include "../common.h"

alignas(8) uint8_t packet[16];

struct Parser {
    Parser() {
        uint64_t stamp;
        __asm volatile("ldrd %Q0, %R0, [%1]" : "=r"(stamp) : "r"(packet + 2) : "memory");
    }
};
Parser parser;

int main() { return 0; }
