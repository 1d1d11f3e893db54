volatile int drivers;

__attribute__((constructor)) static void register_spi_driver(void) { drivers = drivers + 1; }

int main(void) { return drivers != 1; }
