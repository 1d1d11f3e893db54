#include "list.h"

Node third;

int main() {
    List *empty = new List;
    return length(handlers) != 3 || length(*empty);
}
