// Where the C library's output leaves the chip.
#include <stdio.h>

#include "say.h"

extern "C" int _write(int, const char *text, int count) {
    for (int i = 0; i < count; i++) {
        const char letter[] = {text[i], '\0'};
        say(letter);
    }
    return count;
}

#ifdef __PICOLIBC__
// picolibc leaves stdout to the board.
static int put(char letter, FILE *) { return _write(1, &letter, 1) - 1; }
static FILE console = FDEV_SETUP_STREAM(put, nullptr, nullptr, _FDEV_SETUP_WRITE);
FILE *const stdout = &console;
#endif
