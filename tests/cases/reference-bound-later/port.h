#pragma once
#include "../common.h"

struct Port {
    int baud;
};
extern Port &console;
