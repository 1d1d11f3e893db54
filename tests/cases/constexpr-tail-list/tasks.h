#pragma once
struct Task {
    explicit Task(int period);
    int period;
    Task *next = nullptr;
};
struct TaskList {
    constexpr TaskList() : head(nullptr), tail(&head) {}
    ~TaskList() { head = nullptr; }
    Task *head, **tail;
};
extern TaskList tasks;
