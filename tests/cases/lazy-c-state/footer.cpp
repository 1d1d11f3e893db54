extern "C" unsigned square(unsigned);
extern unsigned header_sum;
unsigned footer_sum = square(5);
int main() { return header_sum != 25 || footer_sum != 25; }
