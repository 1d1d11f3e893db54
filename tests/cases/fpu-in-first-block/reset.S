    .syntax unified
    .thumb
    .text
    .global Reset_Handler
    .type Reset_Handler, %function
Reset_Handler:
    movs r0, #0
    vmov s0, r0
    bl start
    .size Reset_Handler, . - Reset_Handler
    .ltorg
