#include "display.h"

volatile int panel_lines = 64;
Display::Display() : lines(panel_lines) {}
Display *display = new Display;
