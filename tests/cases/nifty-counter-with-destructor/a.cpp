#include "stream.h"

Talker first;

int main() {
    std::atexit([] { first.n = 0; });
    return 0;
}
