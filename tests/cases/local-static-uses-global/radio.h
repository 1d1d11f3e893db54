#pragma once
#include "../common.h"

struct Band {
    Band();
    int first_khz, spacing_khz;
};
struct Radio {
    Radio();
    int tuned_khz;
};
Radio &radio();
