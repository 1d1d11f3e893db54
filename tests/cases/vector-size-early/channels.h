#pragma once

#include <vector>

extern std::vector<int> channels;
