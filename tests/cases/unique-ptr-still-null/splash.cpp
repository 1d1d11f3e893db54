#include "display.h"

struct Splash {
    Splash() { opaque(*display).brightness = 100; }
};
Splash splash;

int main() { return display->brightness != 100; }
