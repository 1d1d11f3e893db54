#include "../common.h"

int bus_lock;
[[gnu::noinline]] void lock() {
    while (__atomic_exchange_n(&bus_lock, 1, __ATOMIC_ACQUIRE)) {}
}
struct Bus {
    Bus() {
        lock();
        lock();
    }
} bus;
int main() {}
