#include "serial.h"

struct Banner {
    Banner() { Serial.write('>'); }
};
Banner banner;

int main() { return Serial.queued != 1; }
