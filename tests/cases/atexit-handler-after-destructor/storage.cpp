#include "storage.h"

Storage::Storage() : mounted(at_run_time(1)) {}
Storage::~Storage() { mounted = 0; }
Storage storage;
