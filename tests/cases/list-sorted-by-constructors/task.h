#pragma once

struct Task {
    explicit Task(int priority);
    int priority;
    Task *next;
    static Task *first;
};
