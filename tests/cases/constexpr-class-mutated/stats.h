#pragma once

class Stats {
public:
    constexpr Stats() = default;
    void note(int value) {
        last_ = value;
        count_++;
    }
    int count() const { return count_; }

private:
    int last_ = 0, count_ = 0;
};
extern Stats stats;
extern volatile int reading;

struct Probe {
    Probe() : value(reading) { stats.note(value); }
    int value;
};
