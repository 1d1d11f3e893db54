#include "device.h"

Device::Device(int milliamps) : milliamps(milliamps), present(true) {}
Device flash_chip(at_run_time(15));
static Device *const devices[] = {&flash_chip, &modem};

struct Budget {
    Budget() {
        for (Device *device : opaque(devices)) total += device->milliamps;
    }
    int total = 0;
};
Budget budget;

int main() { return opaque(budget).total != 215; }
