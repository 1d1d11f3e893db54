#include "pool.h"

[[gnu::noinline]] Pool::Pool() : free_blocks(at_run_time(16)), block_size(at_run_time(64)) {}
int Pool::take() {
    if (free_blocks == 0) abort();
    return --free_blocks * block_size;
}
Pool packet_pool;
