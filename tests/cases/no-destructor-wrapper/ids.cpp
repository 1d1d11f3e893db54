#include <new>

#include "../common.h"
#include "ids.h"
Ids::Ids() : next(at_run_time(10)) {}
int Ids::take() { return next++; }
Ids &ids() {
    alignas(Ids) static char storage[sizeof(Ids)];
    static Ids *instance = new (storage) Ids;
    return *instance;
}
int own_id = ids().take();
