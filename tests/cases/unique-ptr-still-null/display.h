#pragma once
#include <memory>

#include "../common.h"

struct Display {
    int brightness = 50;
};
extern std::unique_ptr<Display> display;
