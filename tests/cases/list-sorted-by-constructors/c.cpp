#include "task.h"

Task motor_task(5);

int main() { return Task::first->next != &motor_task; }
