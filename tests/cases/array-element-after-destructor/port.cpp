#include "port.h"

Port::Port() : open(1) {}
Port::~Port() { open = 0; }
bool Port::send() { return open; }
Port ports[2];
