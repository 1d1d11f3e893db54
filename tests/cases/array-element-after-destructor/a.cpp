#include "port.h"
#include <cstdlib>

volatile int done;

struct Farewell {
    ~Farewell() {
        if (!ports[1].send()) std::_Exit(1);
    }
} farewell;

int main() {
    std::atexit([] { done = 1; });
    return 0;
}
