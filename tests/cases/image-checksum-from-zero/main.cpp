#include "../common.h"

static unsigned checksum(const volatile uint8_t *byte, unsigned size) {
    unsigned sum = 0;
    while (size--) sum = sum * 31 + *byte++;
    return sum;
}
unsigned image_sum = checksum((const uint8_t *)at_run_time(0), 512);
int main() { return opaque(image_sum) == 0; }
