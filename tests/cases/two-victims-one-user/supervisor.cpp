#include "devices.h"

struct Supervisor {
    Supervisor() {
        for (int i = 0; i < 3; i++) margin += opaque(core_rail).high_mv - opaque(io_rail).low_mv;
    }
    int margin = 0;
};
Supervisor supervisor;

int main() { return opaque(supervisor).margin != 3 * (1300 - 3200); }
