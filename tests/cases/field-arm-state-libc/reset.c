#include "../common.h"

void Reset_Handler(void) {
    copy_data();
    zero_bss();
    void (*volatile walk_tables)(void) = __libc_init_array;
    walk_tables();
    exit(main());
}
