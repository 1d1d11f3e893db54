#pragma once

#include <cstdlib>

struct Stream {
    Stream();
    ~Stream();
    void put() {
        if (!open) std::_Exit(1);
        open = open + 1;
    }
    volatile int open;
};
extern Stream &out;
static struct StreamInit {
    StreamInit();
    ~StreamInit();
} stream_init;

struct Talker {
    Talker() : n(1) { out.put(); }
    ~Talker() { out.put(); }
    volatile int n;
};
