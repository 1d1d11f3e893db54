#include "serial.h"

SerialPort::SerialPort(int tx, int rx) : tx_pin(tx), rx_pin(rx) {}
void SerialPort::set_pins(int tx, int rx) {
    tx_pin = tx;
    rx_pin = rx;
    BARRIER();
}
SerialPort Serial2(at_run_time(8), at_run_time(9));
