#include "claims.h"

volatile int base;
Claims claims;
Pin button(2);
