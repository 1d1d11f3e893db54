#include "stream.h"

Output::Output() : column(at_run_time(1)) {}
Output terminal;
