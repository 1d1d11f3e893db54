#include <stdexcept>

#include "../common.h"

struct Calibration {
    Calibration() {
        if (at_run_time(1)) throw std::runtime_error("no calibration record");
    }
};
Calibration calibration;

int main() { return 0; }
