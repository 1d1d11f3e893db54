#include <vector>

std::vector<int> samples = {3, 5, 8};
