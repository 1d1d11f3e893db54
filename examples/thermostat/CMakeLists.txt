cmake_minimum_required(VERSION 3.21)
project(thermostat C CXX)

# Static objects are constructed in this order. Swap sensor.cpp and thermostat.cpp to see the tests fail.
add_executable(thermostat src/startup.c src/console.cpp src/sensor.cpp src/thermostat.cpp)
target_compile_options(thermostat PRIVATE -g -ffunction-sections -fdata-sections
                       "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
target_link_options(thermostat PRIVATE -T ${PROJECT_SOURCE_DIR}/stm32f407.ld -nostartfiles -Wl,--gc-sections)
set_target_properties(thermostat PROPERTIES SUFFIX .elf LINK_DEPENDS ${PROJECT_SOURCE_DIR}/stm32f407.ld)

enable_testing()
find_program(BOOTSIM bootsim REQUIRED)
add_test(NAME boot
         COMMAND ${BOOTSIM} trace --snapshot boot.snapshot $<TARGET_FILE:thermostat>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

find_program(PYTEST pytest)
if(PYTEST)
    add_test(NAME pytest COMMAND ${PYTEST} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(pytest PROPERTIES ENVIRONMENT FIRMWARE=$<TARGET_FILE:thermostat>)
endif()
