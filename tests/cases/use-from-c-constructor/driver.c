void log_event(int code);

__attribute__((constructor(200))) static void driver_init(void) { log_event(7); }
