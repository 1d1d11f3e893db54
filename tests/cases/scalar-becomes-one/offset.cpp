volatile int strap = 1;
int offset = strap;
