#include "radio.h"

[[gnu::noinline]] Band::Band() : first_khz(at_run_time(868000)), spacing_khz(at_run_time(200)) {}
Band band;

Radio::Radio() : tuned_khz(band.first_khz + 2 * band.spacing_khz) {}
Radio &radio() {
    static Radio instance;
    return instance;
}
