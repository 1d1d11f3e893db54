#include "routes.h"

static const bool registered = routes.emplace(1, "status").second;
