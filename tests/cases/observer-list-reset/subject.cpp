#include "subject.h"

[[gnu::noinline]] Subject::Subject() : first(nullptr), count(at_run_time(0)) {}
Subject button;
