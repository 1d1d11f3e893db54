#include <new>

#include "../common.h"
#include "pool.h"
alignas(Packet) static unsigned char slots[4][sizeof(Packet)];
static bool taken[4];
Packet *make_packet(int length) {
    int slot = 0;
    while (opaque(taken)[slot]) slot++;
    taken[slot] = true;
    return new (slots[slot]) Packet(length);
}
Packet *spare_packet = make_packet(1);
