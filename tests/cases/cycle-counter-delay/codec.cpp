#include "../common.h"
struct Codec {
    Codec() {
        SET_BITS(DEMCR, 1u << 24);
        SET_BITS(DWT_CTRL, 1u);
        for (uint32_t start = DWT_CYCCNT; DWT_CYCCNT - start < 8'000'000;) {}
        locked = at_run_time(1);
    }
    int locked;
};
Codec codec;
int main() { return !opaque(codec).locked; }
