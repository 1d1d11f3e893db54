#include "card.h"
std::optional<Card> card;
struct Storage {
    Storage() : mounted(at_run_time(1)) { card.emplace(512); }
    volatile int mounted;
};
Storage storage;
