#include "parts.h"

Uart uart;
