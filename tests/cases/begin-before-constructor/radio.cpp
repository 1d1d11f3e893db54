#include "radio.h"

volatile int select_pin = 5;
Radio::Radio(int pin) : pin_(pin), channel_(0), ready_(false) {}
void Radio::begin(int channel) {
    channel_ = channel;
    ready_ = true;
}
bool Radio::ready() const { return ready_ && channel_ && pin_; }
Radio radio(select_pin);
