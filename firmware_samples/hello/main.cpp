#include <cstdlib>

#include "console.h"

struct Heartbeat {
    explicit Heartbeat(int per_minute) : period_ms(60'000 / per_minute) { console.print("heartbeat ready\n"); }
    int period_ms;
};

Heartbeat heartbeat(60);

int main() {
    console.print("in main\n");
    // Calling atexit also links the exit machinery, without which newlib-nano runs no destructors.
    std::atexit([] { console.print("leaving\n"); });
    return heartbeat.period_ms != 1000;
}
