#include <string>

extern std::string device_name;
std::string topic = "status/" + device_name;

int main() { return topic != "status/greenhouse-controller-7"; }
