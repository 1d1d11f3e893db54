#include "display.h"

std::unique_ptr<Display> display = std::make_unique<Display>();
