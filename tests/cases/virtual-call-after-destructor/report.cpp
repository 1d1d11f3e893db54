#include <unistd.h>

#include "sink.h"

struct Report {
    ~Report() {
        if (!opaque<Sink>(sink).write()) _exit(1);
    }
};
Report report;

int main() {
    atexit([] { BARRIER(); });  // newlib-nano runs no destructors unless atexit is linked.
    return 0;
}
