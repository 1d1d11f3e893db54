#include "../common.h"

struct Port {
    virtual void open() = 0;
    Port() { opaque(*this).open(); }
};
struct Uart : Port {
    void open() override {}
} uart;
int main() {}
