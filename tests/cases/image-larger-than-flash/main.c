__attribute__((used, section(".font"))) const char font[64] = {0x7E};

int main(void) { return *(const volatile char *)font != 0x7E; }
