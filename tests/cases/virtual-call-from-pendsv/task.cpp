#include "../common.h"

struct Task {
    Task() : budget(at_run_time(5)) {}
    virtual int priority() const { return 0; }
    virtual int deadline() const { return 0; }
    virtual int period() const { return 0; }
    virtual int jitter() const { return 0; }
    virtual int weight() const { return 0; }
    virtual int affinity() const { return 0; }
    virtual int slice() const { return 0; }
    virtual void run() { budget--; }
    int budget;
};
Task idle_task;

HANDLER PendSV_Handler() { opaque(idle_task).run(); }

int main() { return opaque(idle_task).budget != 4; }
