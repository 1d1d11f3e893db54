#include <string>

std::string device_name = "greenhouse-controller-7";
