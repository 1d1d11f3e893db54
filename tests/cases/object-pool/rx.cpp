#include "pool.h"
Packet *rx_packet = make_packet(64);
int rx_size = rx_packet->size();
