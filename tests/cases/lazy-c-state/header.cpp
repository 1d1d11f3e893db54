extern "C" unsigned square(unsigned);
unsigned header_sum = square(3) + square(4);
