#pragma once
#include <cstdint>

class Console {
public:
    explicit Console(uint32_t baud);
    ~Console();
    void print(const char *text);

private:
    uint32_t bytes_sent_;
};

extern Console console;
