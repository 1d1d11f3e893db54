#pragma once
#include "../common.h"

template <class T> T full_scale = T(at_run_time(4095));
extern template int full_scale<int>;
