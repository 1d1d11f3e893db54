#include "pin.h"

struct Blinker {
    Blinker() : was(status_pin.mode) { status_pin.set_mode(strap); }
    int was;
};
Blinker blinker;
