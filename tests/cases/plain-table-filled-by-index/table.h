#pragma once

struct Entry {
    int irq;
    void (*handler)();
};
extern Entry table[4];
extern volatile int base;
void nothing();

struct Hook {
    explicit Hook(int slot) {
        table[slot] = {base + slot, nothing};
        filled = 0;
        for (Entry &e : table) filled += e.irq != 0;
    }
    int filled;
};
