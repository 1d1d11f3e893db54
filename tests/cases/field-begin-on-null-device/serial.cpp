#include "serial.h"

static Device uart;

[[gnu::noinline]] SerialPort::SerialPort(Device *device) : device(device), started(false) {}
void SerialPort::begin(uint32_t baud) {
    device->baud = baud;
    started = true;
}
SerialPort Serial(&opaque(uart));
