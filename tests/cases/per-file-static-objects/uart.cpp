#define LOG_LEVEL 1
#include "log.h"
int uart_tag = opaque(file_log).level;
