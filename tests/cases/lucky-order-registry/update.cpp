#include "routes.h"

static const bool registered = routes.emplace(2, "update").second;
