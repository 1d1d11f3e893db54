#include "list.h"

volatile int option = 1;
constinit List handlers;
Node second;
[[gnu::noinline]] int length(const List &list) {
    int n = 0;
    for (Node *p = list.head; p; p = p->next) n += p->id;
    return n;
}
