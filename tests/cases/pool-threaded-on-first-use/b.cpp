#include "pool.h"

Client guest;
extern Client owner;

int main() { return guest.block == owner.block; }
