#pragma once

// Prints through the debugger or emulator (Arm semihosting, SYS_WRITE0), and so needs no RAM to be set up.
static inline void say(const char *text) {
    register int operation __asm("r0") = 4;
    register const char *argument __asm("r1") = text;
    __asm volatile("bkpt 0xAB" : "+r"(operation) : "r"(argument) : "memory");
}
