__attribute__((used, section(".version"))) const char firmware_version[32] = "radio-2.11.0-release";

int main(void) { return 0; }
