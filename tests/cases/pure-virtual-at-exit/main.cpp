#include "../common.h"

HANDLER __cxa_pure_virtual() {
    for (;;) BARRIER();
}
struct Port {
    virtual void flush() = 0;
    ~Port() { opaque(*this).flush(); }
};
struct Uart : Port {
    void flush() override {}
} uart;
int main() {
    atexit([] { BARRIER(); });
}
