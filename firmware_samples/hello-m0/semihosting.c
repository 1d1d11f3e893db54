#include <stdint.h>

void print(const char *text) {
    register uint32_t operation __asm("r0") = 0x04; /* SYS_WRITE0 */
    register const char *argument __asm("r1") = text;
    __asm volatile("bkpt 0xAB" : "+r"(operation) : "r"(argument) : "memory");
}
