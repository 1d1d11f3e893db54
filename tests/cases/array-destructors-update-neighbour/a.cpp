#include <cstdlib>

volatile int start = 1;
void check();

struct Last {
    ~Last() { check(); }
} last;

struct Tally {
    Tally() : closed(start) {}
    volatile int closed;
};
Tally tally;

struct Port {
    Port() : open(start) {}
    ~Port() {
        open = 0;
        tally.closed = tally.closed + 1;
    }
    volatile int open;
};
Port ports[2];
void check() {
    if (tally.closed != 3) std::_Exit(1);
}

int main() {
    std::atexit([] { start = 0; });
    return 0;
}
