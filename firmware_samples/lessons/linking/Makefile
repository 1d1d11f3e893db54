IMAGES = blink.elf swapped.elf
include platform/rules.mk

blink.elf:   led.o main.o
swapped.elf: main.o led.o
