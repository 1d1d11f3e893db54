#pragma once

struct Reader {
    virtual int read() = 0;
};

struct Writer {
    virtual int write(int byte) = 0;
};
struct Modem : Reader, Writer {
    Modem();
    int read() override;
    int write(int byte) override;
    int room;
};
extern Modem modem;
int send(Writer &writer, int byte);
