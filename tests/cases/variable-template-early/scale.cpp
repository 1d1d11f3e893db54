#include "scale.h"

template int full_scale<int>;
