    .syntax unified
    .thumb
    .text
    .global Reset_Handler
    .type Reset_Handler, %function
Reset_Handler:
    ldr r0, =_sbss
    ldr r1, =_ebss
    subs r1, r1, r0
    movs r2, #0
1:  subs r1, #1
    bmi 2f
    strb r2, [r0, r1]
    b 1b
2:  ldr r0, =_sdata
    ldr r1, =_edata
    ldr r3, =_sidata
    subs r1, r1, r0
3:  subs r1, #1
    bmi 4f
    ldrb r2, [r3, r1]
    strb r2, [r0, r1]
    b 3b
4:  bl SystemInit
    bl __libc_init_array
    bl main
    bl exit
    .size Reset_Handler, . - Reset_Handler
    .ltorg
