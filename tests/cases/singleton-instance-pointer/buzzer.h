#pragma once
struct Buzzer {
    Buzzer();
    static Buzzer *instance;
    int pitch, beeps;
};
