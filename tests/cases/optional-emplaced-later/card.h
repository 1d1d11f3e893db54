#pragma once
#include <optional>

#include "../common.h"
struct Card {
    explicit Card(int blocks) : blocks(blocks) {}
    ~Card() { blocks = 0; }
    volatile int blocks;
};
extern std::optional<Card> card;
