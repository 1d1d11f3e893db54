#include "../common.h"

constexpr int block_bytes = 12 * 1024;
volatile char *block;

[[gnu::noinline]] void format_reply() {
    volatile char reply[5 * 1024];
    for (volatile char &byte : reply) byte = ' ';
}

struct Modem {
    Modem() {
        block = static_cast<volatile char *>(malloc(block_bytes));
        block[block_bytes - 1] = 1;
        format_reply();
    }
};
Modem modem;

int main() { return block[block_bytes - 1] != 1; }
