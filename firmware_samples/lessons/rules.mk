# How every lesson is built. Its Makefile sets IMAGES, and lists each image's inputs in link order.
CC = arm-none-eabi-gcc
CXX = arm-none-eabi-g++
LIBC = --specs=nano.specs
# Light optimisation keeps the code close to the source.
FLAGS = -mthumb -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Og -fno-inline -g \
        -ffunction-sections -fdata-sections -Wall -Iplatform $(CPPFLAGS)
CXX_FLAGS = $(FLAGS) $(LIBC) -std=gnu++20 -fno-exceptions -fno-rtti -fno-threadsafe-statics
SCRIPTS = platform/stm32f4.ld platform/sections.ld
SHARED = Makefile platform/rules.mk $(wildcard *.h */*.h)

all: $(IMAGES)

$(IMAGES): platform/startup.o platform/syscalls.o $(SCRIPTS) $(SHARED)
	$(CXX) $(CXX_FLAGS) $(OPTIONS) -nostartfiles -Wl,--gc-sections,--nmagic $(addprefix -T,$(SCRIPTS)) $(LDFLAGS) \
	    $(filter %.o %.cpp,$^) -o $@

%.o: %.c $(SHARED)
	$(CC) $(FLAGS) -c $< -o $@

%.o: %.cpp $(SHARED)
	$(CXX) $(CXX_FLAGS) -c $< -o $@

clean:
	$(RM) $(IMAGES) *.o */*.o

.PHONY: all clean
