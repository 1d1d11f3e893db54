#include "heap.h"

struct Cache {
    Cache() : bytes(opaque(arena).size / 4) {}
    int bytes;
};
[[gnu::init_priority(200)]] Cache cache;

int main() { return opaque(cache).bytes != 1024; }
