#include "../common.h"

extern int page_bytes;
int records_per_page = opaque(page_bytes) / 16;

int main() { return opaque(records_per_page) != 128; }
