#include "sink.h"
int Sink::put(int bytes) { return room -= bytes; }
Sink sink(100);
