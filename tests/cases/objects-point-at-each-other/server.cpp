#include "../common.h"
#include "peers.h"
Peer::Peer(Peer &other, int number) : Port{at_run_time(number)}, remote(other), remote_number(&other.number) {}
Peer server(client, 80);
