#pragma once
struct Clocks {
    int core_hz, users;
};
extern struct Clocks clocks;
