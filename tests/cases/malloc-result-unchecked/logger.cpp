#include "../common.h"

volatile bool ready;

struct Logger {
    Logger() {
        auto *lines = static_cast<volatile int *>(malloc(at_run_time(1 << 20)));
        lines[1] = 0;
        ready = at_run_time(reinterpret_cast<int>(lines));
    }
};
Logger logger;

int main() { return !ready; }
