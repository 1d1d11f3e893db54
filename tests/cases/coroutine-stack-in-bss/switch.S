    .syntax unified
    .thumb
    .text
    .global call_on_stack
    .thumb_func
call_on_stack:  /* (function, stack top) */
    push {r4, lr}
    mov r4, sp
    mov sp, r1
    blx r0
    mov sp, r4
    pop {r4, pc}
