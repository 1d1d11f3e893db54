#include "task.h"

Task logger_task(1);
