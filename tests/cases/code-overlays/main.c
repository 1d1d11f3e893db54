#include "../common.h"
#include <string.h>
extern char __load_start_erase[], __load_stop_erase[], __load_start_write[], __load_stop_write[], _overlay[];
__attribute__((section(".erase"), noinline, long_call)) int erase(int x) { return x + 1; }
__attribute__((section(".write"), noinline, long_call)) int write_page(int x) { return x * 3; }
static int result;
__attribute__((constructor)) static void update(void) {
    memcpy(_overlay, __load_start_erase, __load_stop_erase - __load_start_erase);
    BARRIER();
    result = erase(at_run_time(1));
    BARRIER();
    memcpy(_overlay, __load_start_write, __load_stop_write - __load_start_write);
    BARRIER();
    result = write_page(result);
}
int main(void) { return result != 6; }
