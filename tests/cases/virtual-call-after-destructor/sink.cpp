#include "sink.h"

Sink::~Sink() { opaque(*this).write(); }
UartSink::UartSink() : baud(at_run_time(9600)) {}
UartSink sink;
