#include "pool.h"

int first_packet = packet_pool.take();

int main() { return opaque(first_packet) != 15 * 64; }
