#pragma once

class Radio {
public:
    explicit Radio(int pin);
    void begin(int channel);
    bool ready() const;

private:
    int pin_, channel_;
    volatile bool ready_;
};
extern Radio radio;
