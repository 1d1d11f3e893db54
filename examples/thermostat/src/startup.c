#include <string.h>

typedef void (*Function)(void);
extern char stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];
extern Function __init_array_start[], __init_array_end[];
int main(void);

static void halt(void) {
    for (;;) {}
}

void Reset_Handler(void) {
    memcpy(data_start, data_image, data_end - data_start);
    memset(bss_start, 0, bss_end - bss_start);
    for (Function *entry = __init_array_start; entry != __init_array_end; entry++) (*entry)();
    main();
    halt();
}

__attribute__((used, section(".vectors"))) static const Function vectors[16] = {
    (Function)stack_top, Reset_Handler, halt, halt, halt, halt, halt,
};
