#include "../common.h"
#include "buzzer.h"
struct Keypad {
    Keypad() : rows(at_run_time(4)) { click(); }
    void click() {
        if (Buzzer *buzzer = opaque(Buzzer::instance)) buzzer->beeps++;
    }
    int rows;
};
Keypad keypad;
int main() {
    opaque(keypad).click();
    return Buzzer::instance->beeps != 1;
}
