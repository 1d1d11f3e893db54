#include "level.h"

volatile int knob = 7;
constinit Level volume(3);
Level brightness(knob);
