#include "stream.h"

struct Table {
    Table() : columns(opaque(terminal).width / 10) {}
    int columns;
};
Table table;

int main() { return opaque(table).columns != 8; }
