IMAGES = virtual.elf pure.elf null.elf crtp.elf
include platform/rules.mk

virtual.elf: virtual.o
pure.elf: pure.o
null.elf: null.o
crtp.elf: crtp.o
