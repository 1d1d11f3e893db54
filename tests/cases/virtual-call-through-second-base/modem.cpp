#include "modem.h"

volatile int fifo_depth = 64;
Modem::Modem() : room(fifo_depth) {}
int Modem::read() { return 0; }
int Modem::write(int) { return --room; }
int send(Writer &writer, int byte) {
    Writer *volatile target = &writer;
    return target->write(byte);
}
Modem modem;
