#pragma once
#include <array>

#include "../common.h"

extern const std::array<uint8_t, 256> crc_table;
uint8_t crc8(const char *text);
