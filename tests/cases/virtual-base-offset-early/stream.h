#pragma once
#include "../common.h"

struct State {
    int width = 80;
};
struct Output : virtual State {
    Output();
    int column;
};
extern Output terminal;
