#pragma once
#include "../common.h"

struct Rail {
    explicit Rail(int nominal);
    int low_mv, high_mv;
};
extern Rail core_rail, io_rail;
