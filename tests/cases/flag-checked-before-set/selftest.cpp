#include "../common.h"
extern bool trace_ready;
struct SelfTest {
    SelfTest() : traced(opaque(trace_ready)), result(at_run_time(7)) {}
    bool traced;
    int result;
};
SelfTest selftest;
int main() { return opaque(selftest).traced || selftest.result != 7 || !opaque(trace_ready); }
