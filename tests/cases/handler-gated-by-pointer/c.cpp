extern volatile unsigned ticks;

struct Settle {
    Settle() {
        unsigned t = ticks;
        while (ticks < t + 2) {}
        at = t;
    }
    unsigned at;
};
Settle settle;

int main() { return settle.at < 3; }
