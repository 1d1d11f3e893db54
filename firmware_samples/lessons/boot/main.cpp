#include "say.h"

int setpoint = 21;
int faults;
char history[4096];

struct Heater {
    Heater() : target(setpoint) { say("heater on\n"); }
    ~Heater() { say("heater off\n"); }
    int target;
};
Heater heater;

int main() { say(faults || history[0] ? "faults!\n" : "no faults\n"); }

// Two hooks that run before any constructor.
static void self_test() { say("self test\n"); }
[[gnu::used, gnu::section(".preinit_array")]] static auto hook = self_test;
extern "C" void _init() { say("in _init\n"); }
