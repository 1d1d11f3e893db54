#pragma once

#include <array>

extern const std::array<int, 16> squares;
