#include <unistd.h>

#include "../common.h"

struct Uplink {
    Uplink() : connected(at_run_time(1)) {}
    ~Uplink() { connected = 0; }
    volatile int connected;
};

static Uplink &uplink() {
    static Uplink instance;
    return instance;
}

struct Telemetry {
    ~Telemetry() {
        if (!uplink().connected) _exit(1);
    }
};
Telemetry telemetry;

int main() {
    atexit([] { BARRIER(); });  // newlib-nano runs no destructors unless atexit is linked.
    return !uplink().connected;
}
