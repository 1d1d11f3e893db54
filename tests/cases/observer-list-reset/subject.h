#pragma once
#include "../common.h"

struct Observer {
    Observer();
    Observer *next;
};
struct Subject {
    Subject();
    Observer *first;
    int count;
};
extern Subject button;
