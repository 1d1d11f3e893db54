#include "pool.h"

constinit Pool pool;
Client owner;
