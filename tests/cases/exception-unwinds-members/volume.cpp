#include <stdexcept>

#include "../common.h"
int open_files;
struct File {
    File() { open_files++; }
    ~File() { open_files--; }
};
struct Volume {
    [[gnu::noinline]] Volume() {
        if (at_run_time(1)) throw std::runtime_error("no card");
    }
    File index;
};
static Volume &volume() {
    static Volume instance;
    return instance;
}
static int try_mount() {
    for (int attempt = 0; attempt < 2; attempt++) {  // A failed initialisation is tried again: that is no recursion.
        try {
            File lock;
            volume();
            return 1;
        } catch (const std::exception &) {
        }
    }
    return -1;
}
int mounted = try_mount();
int main() { return opaque(mounted) != -1 || open_files; }
