@ Stands for the default multilib's copy of the function.
    .cpu arm7tdmi
    .arm
    .section .text.__libc_init_array, "ax"
    .global __libc_init_array
    .type __libc_init_array, %function
__libc_init_array:
    push {r4, lr}
    pop {r4, lr}
    bx lr
    .size __libc_init_array, . - __libc_init_array
    .eabi_attribute Tag_CPU_arch_profile, 0
