#include "task.h"

volatile int bias;
Task *Task::first;
Task::Task(int p) : priority(p + bias) {
    Task **at = &first;
    while (*at && (*at)->priority < priority) at = &(*at)->next;
    next = *at;
    *at = this;
}
Task idle_task(9);
