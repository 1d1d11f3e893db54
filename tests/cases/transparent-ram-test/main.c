volatile int setpoint = 21, readings[16];
int main(void) { return setpoint != 21 || readings[15]; }
