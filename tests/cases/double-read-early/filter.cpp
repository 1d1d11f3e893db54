extern double scale;
double gain = scale * 4.0;

int main() { return gain != 6.0; }
