#pragma once
struct Registry {
    constexpr Registry() = default;
    bool add(const char *name) {
        names[count++] = name;
        return true;
    }
    const char *names[8] = {};
    unsigned count = 0;
};
extern Registry registry;
