#include "../common.h"

volatile int nodes_seen = 1;

[[gnu::noinline]] int depth_of(int node) {
    volatile int path[8] = {node};
    return at_run_time(node) ? depth_of(node) + path[0] : 0;
}

struct Tree {
    Tree() {
        depth_of(at_run_time(1));
    }
};
Tree tree;

int main() { return nodes_seen; }
