#pragma once
#include "../common.h"

namespace hal {
struct Adc {
    static const float volts_per_count;
};
}  // namespace hal
