#include "options.h"

struct Tracer {
    Tracer() {
        opaque(enabled_features).tracing = 1;
        BARRIER();
    }
};
Tracer tracer;

int main() { return !opaque(enabled_features).tracing; }
