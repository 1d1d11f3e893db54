SOURCES = src/startup.c src/console.cpp src/sensor.cpp src/thermostat.cpp
OBJECTS = $(SOURCES:src/%=build/%.o)
FLAGS = -mcpu=cortex-m4 -mthumb --specs=nano.specs -Os -g -ffunction-sections -fdata-sections

build/thermostat.elf: $(OBJECTS) stm32f407.ld Makefile
	arm-none-eabi-g++ $(FLAGS) -T stm32f407.ld -nostartfiles -Wl,--gc-sections $(OBJECTS) -o $@

build/%.c.o: src/%.c | build
	arm-none-eabi-gcc $(FLAGS) -c $< -o $@

build/%.cpp.o: src/%.cpp $(wildcard src/*.h) | build
	arm-none-eabi-g++ $(FLAGS) -fno-exceptions -fno-rtti -c $< -o $@

build:
	mkdir -p $@

.PHONY: check
check: build/thermostat.elf
	bootsim trace --snapshot boot.snapshot $<
