IMAGES = newlib.elf newlib-nano.elf picolibc.elf minimal.elf
include platform/rules.mk

# Each C library has its own headers, so the sources are compiled anew for each image.
$(IMAGES): main.cpp console.cpp

newlib.elf:      LIBC =
newlib-nano.elf: LIBC = --specs=nano.specs
picolibc.elf:    LIBC = --specs=picolibcpp.specs $(PICOLIBC_FLAGS)
minimal.elf:     LIBC = -nostdlib -fno-builtin
minimal.elf:     minimal.cpp

# picolibc calls sbrk, getpid and kill by their plain names.
platform/syscalls.o: FLAGS += -DPICOLIBC
