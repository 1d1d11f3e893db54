#pragma once

struct Context {
    const char *name;
    int depth;
};
extern Context context;
int helper();

struct Module {
    explicit Module(const char *name) {
        context = {name, 1};
        result = helper();
    }
    int result;
};
