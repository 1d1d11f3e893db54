#include "../common.h"

struct EventLog {
    [[gnu::noinline]] EventLog() : count(0), mask(at_run_time(3)) {}
    int count, mask, codes[4];
};
EventLog events;

extern "C" [[gnu::used]] void log_event(int code) { events.codes[events.count++ & events.mask] = code; }

int main() { return opaque(events).count != 1; }
