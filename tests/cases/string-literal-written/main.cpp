#include "../common.h"
#include <string.h>
const char *path = "etc/config";
struct Parser {
    Parser() { *strchr(const_cast<char *>(opaque(path)), '/') = 0; }
} parser;
int main() { return opaque(path)[3]; }
