#pragma once
struct Ids {
    Ids();
    virtual int take();
    int next;
};
Ids &ids();
