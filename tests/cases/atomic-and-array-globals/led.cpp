#include "pin.h"
Pin led(13, true);
