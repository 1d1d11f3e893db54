    .syntax unified
    .thumb
    .text
    .global Reset_Handler
    .thumb_func
Reset_Handler:
    ldr r0, =0x20000000
    ldr r1, =_estack
    ldr r2, =0xDEADBEEF
    mov r3, r2
1:  strd r2, r3, [r0], #8
    cmp r0, r1
    blo 1b
    b start
