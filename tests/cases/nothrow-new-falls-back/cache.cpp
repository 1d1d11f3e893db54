#include <new>

#include "../common.h"

// The nano library's own version calls the throwing one, which aborts.
void *operator new[](size_t bytes, const std::nothrow_t &) noexcept { return malloc(bytes); }

struct Cache {
    Cache() {
        for (size = 64 * 1024; !(bytes = new (std::nothrow) char[size]); size /= 2) {}
        opaque(*bytes) = 1;
    }
    char *bytes;
    unsigned size;
};
Cache cache;
int main() { return opaque(cache).size != 8 * 1024; }
