#include "registry.h"
constinit Registry registry;
bool help_registered = registry.add("help");
