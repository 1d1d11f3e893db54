#include "../common.h"

namespace {
struct Sequence {
    [[gnu::noinline]] explicit Sequence(int first) : next(first), step(at_run_time(10)) {}
    int next, step;
};
Sequence sequence(at_run_time(1000));
}  // namespace

int next_id() {
    Sequence &ids = opaque(sequence);
    ids.next += ids.step;
    return ids.next - ids.step;
}
