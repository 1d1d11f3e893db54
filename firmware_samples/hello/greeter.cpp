#include "console.h"

struct Greeter {
    explicit Greeter(const char *name) : name(name) { say("hello, "); }
    ~Greeter() { say("goodbye, "); }

    void say(const char *greeting) {
        console.print(greeting);
        console.print(name);
        console.print("\n");
    }

    const char *name;
};

Greeter greeter("world");
