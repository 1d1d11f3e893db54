#include "channels.h"

struct Scanner {
    Scanner() : count(channels.size()) {}
    int count;
};
Scanner scanner;

int main() { return scanner.count != 3 || channels[1] != 6; }
