#pragma once
struct driver {
    int major;
};
extern const struct driver *drivers[4];
extern int driver_count;
#define DRIVER(major)                                                \
    static const struct driver self = {major};                       \
    __attribute__((constructor)) static void register_driver(void) { \
        drivers[driver_count++] = &self;                             \
    }
