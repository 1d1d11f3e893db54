#pragma once
#include "../common.h"

struct Channel {
    Channel();
    int gain, offset;
};
extern Channel channels[8];
