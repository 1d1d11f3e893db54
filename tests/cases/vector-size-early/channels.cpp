#include "channels.h"

std::vector<int> channels = {1, 6, 11};
