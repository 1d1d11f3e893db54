    .syntax unified
    .thumb
    .text
    .global Reset_Handler
    .type Reset_Handler, %function
Reset_Handler:
    ldr r0, =main_stack + 2048
    mov sp, r0
    ldr r0, =_sbss
    ldr r1, =_ebss
    movs r2, #0
1:  stmia r0!, {r2}
    cmp r0, r1
    blo 1b
    ldr r0, =main_stack
    mov r1, sp
    ldr r2, =0xA5A5A5A5
2:  stmia r0!, {r2}
    cmp r0, r1
    blo 2b
    bl start
    .size Reset_Handler, . - Reset_Handler
    .ltorg
