#pragma once
struct Sink {
    constexpr explicit Sink(int room) : room(room) {}
    virtual ~Sink() { room = 0; }
    virtual int put(int bytes);
    int room;
};
extern Sink sink;
