#include "serial.h"

SerialPort::SerialPort() : capacity(sizeof buffer), queued(0) {}
void SerialPort::write(char byte) {
    while (queued == capacity) {}
    buffer[queued] = byte;
    queued = queued + 1;
}
SerialPort Serial;
