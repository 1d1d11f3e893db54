#include "parts.h"

[[gnu::noinline]] Motor::Motor() : poles(at_run_time(4)), counts_per_pole(encoder.counts / 4) {}
Motor motor;

int main() { return opaque(motor).counts_per_pole != opaque(encoder).counts_per_pole; }
