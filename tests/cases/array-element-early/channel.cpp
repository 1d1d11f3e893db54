#include "channel.h"

Channel::Channel() : gain(at_run_time(16)), offset(at_run_time(-3)) {}
Channel channels[8];
