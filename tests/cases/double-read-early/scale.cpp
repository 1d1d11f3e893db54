volatile int trim = 3;
double scale = trim / 2.0;
