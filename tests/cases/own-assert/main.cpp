#include "../common.h"
#include <assert.h>
struct Radio {
    Radio(int channel) { assert(channel < 16); }
} radio(at_run_time(20));
int main() {}
