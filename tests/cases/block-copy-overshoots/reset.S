    .syntax unified
    .thumb
    .text
    .global Reset_Handler
    .type Reset_Handler, %function
Reset_Handler:
    ldr r0, =_sdata
    ldr r1, =_edata
    ldr r2, =_sidata
1:  ldmia r2!, {r4-r7}
    stmia r0!, {r4-r7}
    cmp r0, r1
    bls 1b
    ldr r0, =_sbss
    ldr r1, =_ebss
    movs r4, #0
    movs r5, #0
2:  stmia r0!, {r4, r5}
    cmp r0, r1
    blo 2b
    bl SystemInit
    bl __libc_init_array
    bl main
    bl exit
    .size Reset_Handler, . - Reset_Handler
    .ltorg
