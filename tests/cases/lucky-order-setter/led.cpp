#include "led.h"

[[gnu::noinline]] Led::Led() : pin(at_run_time(13)), period_ms(1000) {}
Led status_led;
