#include "../common.h"

struct Mutex {
    volatile uint32_t *spin_lock;
    int owner;
};
struct Mutex pool_mutex;
static uint32_t spin_locks[4];
static char pool[256];

__attribute__((constructor)) static void pool_mutex_init(void) {
    pool_mutex.spin_lock = &spin_locks[at_run_time(2)];
    pool_mutex.owner = -1;
}

void *pool_allocate(int bytes) {
    *pool_mutex.spin_lock = 1;
    void *block = pool_mutex.owner == -1 && bytes <= (int)sizeof pool ? pool : NULL;
    *pool_mutex.spin_lock = 0;
    return block;
}
