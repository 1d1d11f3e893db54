#include "../common.h"

extern "C" char _end[];
char *volatile tape;
volatile int tape_bytes;

struct Recorder {
    Recorder() {
        char here;
        tape_bytes = &opaque(here) - _end;
        tape = static_cast<char *>(malloc(tape_bytes + 16));
    }
};
Recorder recorder;

int main() { return tape + tape_bytes > reinterpret_cast<char *>(_estack) - 256; }
