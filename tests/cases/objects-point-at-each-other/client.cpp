#include "peers.h"
Peer client(server, 1024);
int main() { return client.remote.number != 80 || *server.remote_number != 1024; }
