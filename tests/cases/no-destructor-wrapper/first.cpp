#include "ids.h"
int first_id = ids().take();
