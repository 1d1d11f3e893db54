#pragma once

namespace io {
template <int N> struct Ring {
    Ring() : room(N) {}
    ~Ring() { room = 0; }
    volatile int room;
};
}
using Small = io::Ring<4>;
extern Small rings[3];
