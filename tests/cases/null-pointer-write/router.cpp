#include "../common.h"

struct Route {
    volatile int id, metric;
};
Route routes[2] = {{1, 0}, {2, 0}};

[[gnu::noinline]] Route *find_route(int id) { return id <= 2 ? &routes[id - 1] : reinterpret_cast<Route *>(at_run_time(0)); }

struct Router {
    Router() {
        find_route(at_run_time(7))->metric = 1;
    }
};
Router router;

int main() { return routes[1].metric != 1; }
