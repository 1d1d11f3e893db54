#include <functional>

extern std::function<int()> clock_source;
int boot_time = clock_source();

int main() { return boot_time != 42; }
