#include "claims.h"

Pin buzzer(3);

int main() { return claims.pins != 14; }
