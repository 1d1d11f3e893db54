#include "../common.h"

struct Log;
Log &logger();
struct Log {
    int level;
    [[gnu::noinline]] Log() : level(logger().level + 1) {}
};
[[gnu::noinline]] Log &logger() {
    static Log instance;
    return instance;
}
int level = logger().level;
int main() { return opaque(level); }
