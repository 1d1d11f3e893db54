#include "../common.h"

void (*volatile on_wake)();

struct Power {
    Power() {
        on_wake();
    }
};
Power power;

int main() { return 0; }
