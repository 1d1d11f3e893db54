#include "channel.h"
unsigned Channel::count;
Channel::Channel() : index(count++) {}
Channel spare_dma;
