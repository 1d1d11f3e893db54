#pragma once
#include <map>

extern std::map<int, const char *> routes;
