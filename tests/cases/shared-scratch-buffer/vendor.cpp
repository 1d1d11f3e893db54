#include "scratch.h"
extern int serial_length;
int vendor_length = measure("acme inc");
int main() { return opaque(serial_length) + opaque(vendor_length) != 12; }
