volatile int current_limit_ma[4] = {500, 900, 1500, 3000};

volatile int retries = 3;

int main(void) { return retries != 3 || current_limit_ma[0] != 500 || current_limit_ma[3] != 3000; }
