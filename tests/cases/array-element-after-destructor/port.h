#pragma once

struct Port {
    Port();
    ~Port();
    bool send();
    volatile int open;
};
extern Port ports[2];
