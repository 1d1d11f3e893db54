#pragma once
#include "../common.h"

struct Pool {
    Pool();
    int take();
    int free_blocks, block_size;
};
extern Pool packet_pool;
