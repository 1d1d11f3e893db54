#pragma once

class Console {
public:
    explicit Console(unsigned baud);
    void print(const char *text);

private:
    unsigned sent = 0;
};

extern Console console;
