#include <unistd.h>

#include "storage.h"

static void flush() {
    if (!storage.mounted) _exit(1);
}
static const int registered = atexit(flush);

int main() { return registered; }
