/* What several cases need: registers, the steps of a reset handler, and a way to defeat the optimiser. */
#pragma once
#include <stdlib.h>

#include "../../firmware_samples/platform/registers.h"

#define INLINE static inline __attribute__((always_inline))
#define BARRIER() __asm volatile("" ::: "memory")

/* A value that the compiler cannot know, so that what is computed from it needs a dynamic initialiser. */
INLINE int at_run_time(int value) {
    __asm volatile("" : "+r"(value));
    return value;
}

#ifdef __cplusplus
/* The same object, by a pointer whose target the compiler cannot know. */
template <class T> INLINE T &opaque(T &object) {
    T *pointer = &object;
    __asm volatile("" : "+r"(pointer) : : "memory");
    return *pointer;
}
#define HANDLER extern "C" [[gnu::used]] void
extern "C" {
#else
int main(void);
#endif

typedef void (*Initializer)(void);
extern const Initializer __init_array_start[], __init_array_end[];
extern uint32_t _sidata[], _sdata[], _edata[], _sbss[], _ebss[], _estack[];
void __libc_init_array(void);

#ifdef __cplusplus
}
#endif

INLINE void copy_words(const uint32_t *from, volatile uint32_t *to, const uint32_t *end) {
    while (to < end) *to++ = *from++;
    BARRIER();
}

INLINE void fill_words(volatile uint32_t *to, const uint32_t *end, uint32_t value) {
    while (to < end) *to++ = value;
    BARRIER();
}

INLINE void copy_data(void) { copy_words(_sidata, _sdata, _edata); }
INLINE void zero_bss(void) { fill_words(_sbss, _ebss, 0); }

#ifndef __cplusplus
INLINE __attribute__((noreturn)) void run_program(void) {
    __libc_init_array();
    exit(main());
}
#endif
