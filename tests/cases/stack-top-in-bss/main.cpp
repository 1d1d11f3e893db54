#include "../common.h"

char journal[6000];
[[gnu::noinline]] static int render() {
    volatile char line[64];
    for (auto &c : line) c = 1;
    return line[3];
}
int width = render();
int main() {
    for (char c : opaque(journal))
        if (c) return 1;
    return opaque(width) != 1;
}
