#include <cstdlib>

volatile int slots = 4;

struct Journal {
    Journal() : room(slots) {}
    ~Journal() { room = 0; }
    void add() {
        if (!room) std::_Exit(1);
        room = room - 1;
    }
    volatile int room;
};
Journal &journal() {
    static Journal j;
    return j;
}

struct Pump {
    Pump() : rate(slots) { journal().add(); }
    ~Pump() { journal().add(); }
    int rate;
};
Pump pump;

int main() {
    std::atexit([] { slots = 0; });
    return pump.rate != 4;
}
