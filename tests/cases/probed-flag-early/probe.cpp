volatile int strap_pins = 4;
extern const bool has_radio = strap_pins & 4;
