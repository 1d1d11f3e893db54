#include "claims.h"

Pin led(1);
