#include "../common.h"
bool trace_ready;
struct TracePort {
    TracePort() : prescaler(at_run_time(84)) { trace_ready = true; }
    volatile int prescaler;
};
TracePort trace_port;
