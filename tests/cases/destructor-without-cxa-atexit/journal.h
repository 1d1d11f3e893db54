#pragma once

struct Journal {
    Journal() : room(4) {}
    ~Journal() { room = 0; }
    volatile int room;
};
extern Journal journal;
