volatile unsigned char waveform[10 * 1024] = {1, 2, 3};

int main(void) { return waveform[2] != 3; }
