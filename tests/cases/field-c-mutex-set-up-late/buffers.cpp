#include "../common.h"

extern "C" void *pool_allocate(int bytes);
void *frame = pool_allocate(64);

int main() { return opaque(frame) == nullptr; }
