#include "uart.h"

struct Modem {
    Modem() : timeout(uart.baud() / 100) {}
    int timeout;
};
Modem modem;

int main() {
    uart.put('a');
    return modem.timeout != 96;
}
