#include "../common.h"
extern const Initializer __CTOR_LIST__[], __CTOR_END__[];
void Reset_Handler(void) {
    copy_data();
    zero_bss();
    for (const Initializer *entry = __CTOR_END__ - 1; *entry != (Initializer)-1; entry--) (*entry)();
    exit(main());
}
