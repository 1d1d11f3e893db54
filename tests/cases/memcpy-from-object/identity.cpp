#include <cstring>

#include "identity.h"

Identity::Identity() : revision(at_run_time(3)) {
    for (int i = 0; i < 6; i++) mac[i] = at_run_time(0x40 + i);
    std::strcpy(name, "sensor node");
}
Identity identity;
