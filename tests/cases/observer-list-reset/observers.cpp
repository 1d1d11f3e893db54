#include "subject.h"

Observer::Observer() : next(button.first) {
    opaque(button).first = this;
    opaque(button).count++;
}
Observer beeper, backlight;

int main() { return opaque(button).count != 2; }
