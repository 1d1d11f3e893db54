#include "serial.h"

struct Node {
    Node() { Serial.begin(9600); }
};
Node node;

int main() { return !opaque(Serial).started; }
