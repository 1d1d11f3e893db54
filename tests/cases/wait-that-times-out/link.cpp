#include "../common.h"
volatile bool host_answered;
struct Link {
    Link() {
        int tries = 300'000;
        while (!host_answered && --tries) {}
        offline = tries == 0;
    }
    bool offline;
};
Link link;
int main() { return !opaque(link).offline; }
