#include "../common.h"
struct Bus {
    Bus() : users(at_run_time(0)), open(true) {}
    ~Bus() {
        if (users) _Exit(1);
        open = false;
    }
    volatile int users;
    volatile bool open;
};
Bus bus;
struct Device {
    Device() : attached(true) { bus.users = bus.users + 1; }
    ~Device() {
        if (!bus.open) _Exit(2);
        bus.users = bus.users - 1;
    }
    volatile bool attached;
};
Device device;
int main() {
    static Device late_device;
    atexit([] {
        if (!device.attached || !late_device.attached) _Exit(3);
    });
    return bus.users != 2;
}
