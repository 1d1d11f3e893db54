__attribute__((section(".frames"))) volatile char frames[80 * 1024];

int main(void) { return frames[sizeof frames - 1] = 0; }
