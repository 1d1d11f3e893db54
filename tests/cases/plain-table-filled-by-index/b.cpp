#include "table.h"

Hook second(1);
