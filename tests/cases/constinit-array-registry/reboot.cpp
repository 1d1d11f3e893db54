#include "registry.h"
bool reboot_registered = registry.add("reboot");
