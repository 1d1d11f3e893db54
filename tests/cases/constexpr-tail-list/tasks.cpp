#include "tasks.h"
TaskList tasks;
Task::Task(int period) : period(period) {
    *tasks.tail = this;
    tasks.tail = &next;
}
Task idle(1);
