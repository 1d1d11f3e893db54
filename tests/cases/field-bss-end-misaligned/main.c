__attribute__((section(".bss_tail"))) volatile char key_state[3];

int main(void) { return key_state[2]; }
