#include "../common.h"

static int tries;
struct Link {
    Link() {
        if (++tries == 1) throw 5;
    }
};
static Link &link() {
    static Link instance;
    return instance;
}
struct Modem {
    Modem() {
        try {
            try {
                link();
            } catch (...) {
                throw;
            }
        } catch (int) {
            link();
        }
    }
} modem;
int main() { return tries != 2; }
