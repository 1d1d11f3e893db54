IMAGES = lucky.elf broken.elf first-use.elf constinit.elf priority.elf lto.elf
include platform/rules.mk

lucky.elf:  clock.o uart.o
broken.elf: uart.o clock.o

# Each fix is linked in the order that broke.
first-use.elf: first-use/uart.o first-use/clock.o
constinit.elf: constinit/uart.o constinit/clock.o
priority.elf:  uart.o priority/clock.o

lto.elf: clock.cpp uart.cpp
lto.elf: OPTIONS = -flto
