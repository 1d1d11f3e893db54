#include "trace.h"

Module net("net");
