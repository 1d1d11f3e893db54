#include "stream.h"

Talker last;
