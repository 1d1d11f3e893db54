#include <vector>
constinit std::vector<int> plugin_ids;
int main() { return plugin_ids.size() != 2 || plugin_ids[1] != 9; }
