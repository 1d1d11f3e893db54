#include "display.h"

struct Splash {
    Splash() : centre(display ? display->lines / 2 : 0) {}
    int centre;
};
Splash splash;

int main() { return splash.centre != 32; }
