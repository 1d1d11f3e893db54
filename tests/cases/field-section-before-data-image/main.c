__attribute__((used, section(".build_info"))) const char build_info[24] = "controller 2.4.1";
volatile int current_limit_ma[4] = {500, 900, 1500, 3000};

int main(void) { return current_limit_ma[0] != 500 || current_limit_ma[3] != 3000; }
