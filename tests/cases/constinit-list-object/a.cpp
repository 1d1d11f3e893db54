#include "list.h"

Node first;
