#include "ring.h"

Small rings[3];
