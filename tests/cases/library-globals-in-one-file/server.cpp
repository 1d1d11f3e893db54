#include <functional>
#include <map>
#include <string>

#include "../common.h"
std::string hostname = "a-name-too-long-for-the-small-buffer";
std::function<int(int)> checksum = [seed = at_run_time(3)](int x) { return x + seed; };
std::map<int, std::string> ports{{80, "http"}, {22, "ssh"}};
struct Server {
    Server() : id(checksum(hostname.size())) {
        hostname += ".local";
        ports[23] = "telnet";
        checksum = [](int x) { return -x; };
    }
    int id;
};
Server server;
int main() { return opaque(server).id != 39 || hostname.size() != 42 || ports.size() != 3 || checksum(1) != -1; }
