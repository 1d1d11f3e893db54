static unsigned table[32];
static int ready;
unsigned square(unsigned n) {
    if (!ready) {
        for (unsigned i = 0; i < 32; i++) table[i] = i * i;
        ready = 1;
    }
    return table[n];
}
