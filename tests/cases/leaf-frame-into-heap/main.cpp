#include "../common.h"

[[gnu::noinline]] static void render() {
    volatile char line[4000];
    for (int i = 0; i < 4000; i++) line[i] = 1;
}
static char *set_up() {
    render();
    char *block = (char *)calloc(1, 13000);
    opaque(*block);
    render();
    return block;
}
char *cache = set_up();
int main() { return opaque(cache)[12999]; }
