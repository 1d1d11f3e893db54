#include "port.h"

static Port ports[2] = {{9600}, {115200}};
Port &console = ports[at_run_time(1)];
