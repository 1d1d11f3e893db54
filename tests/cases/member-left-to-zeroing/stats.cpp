#include "../common.h"
struct Stats {
    Stats() : limit(at_run_time(9) + opaque(*this).total) {}
    void reset() { limit = 3, total = 0; }
    int limit, total;
};
Stats stats;
struct Calibration {
    Calibration() : old_limit(opaque(stats).limit) { opaque(stats).reset(); }
    int old_limit;
};
Calibration calibration;
int main() { return opaque(calibration).old_limit != 9 || opaque(stats).limit != 3; }
