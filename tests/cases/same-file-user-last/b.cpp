extern volatile int option, data_register;

struct Motor {
    Motor() : speed(option), turns(0) {}
    volatile int speed, turns;
};
Motor motor;

int main() { return data_register != 'h' || motor.speed != 3; }
