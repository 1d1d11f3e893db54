#include "../common.h"
#include <string.h>
volatile int errors;
struct Screen {
    char pixels[4000];
    Screen() { memset(pixels, 0, sizeof pixels); }
} screen;
int main() { return errors || opaque(screen).pixels[7]; }
