#include "../common.h"
int pool_free;
__attribute__((constructor(200))) static void pool_init(void) { pool_free = at_run_time(16); }
