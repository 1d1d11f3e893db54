#include "../common.h"
struct Tracer {
    Tracer() : buffer(static_cast<char *>(malloc(1 << 20))) {
        if (buffer) buffer[0] = 0;
    }
    char *volatile buffer;
};
Tracer tracer;
int main() { return tracer.buffer != nullptr; }
