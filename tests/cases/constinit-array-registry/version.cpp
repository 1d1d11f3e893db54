#include "../common.h"
#include "registry.h"
bool version_registered = registry.add("version");
int main() { return opaque(registry).count != 3; }
