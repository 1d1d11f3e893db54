#include "routes.h"

std::map<int, const char *> routes;

int main() { return routes.size() != 2; }
