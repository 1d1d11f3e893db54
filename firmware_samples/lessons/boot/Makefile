IMAGES = healthy.elf unzeroed.elf
include platform/rules.mk

healthy.elf: reset.o main.o
unzeroed.elf: reset-unzeroed.o main.o

# newlib-nano runs destructors only if this function is linked.
$(IMAGES): OPTIONS = -Wl,--undefined=__register_exitproc

reset-unzeroed.o: reset.c $(SHARED)
	$(CC) $(FLAGS) -DSKIP_ZEROING -c $< -o $@
