#include "semaphore.h"

struct Eeprom {
    Eeprom() { bus_lock.take(); }
};
Eeprom eeprom;

int main() { return bus_lock.count; }
