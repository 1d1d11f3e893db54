#include "pool.h"
extern int rx_size;
Packet *tx_packet = make_packet(32);
int main() { return rx_size != 64 || rx_packet->size() != 64 || tx_packet->size() != 32; }
