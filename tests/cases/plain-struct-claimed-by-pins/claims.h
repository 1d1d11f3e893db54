#pragma once

struct Claims {
    unsigned pins;
    unsigned char owner[8];
};
extern Claims claims;
extern volatile int base;

struct Pin {
    explicit Pin(int n) : number(n + base) {
        claims.owner[number] = 'x';
        claims.pins |= 1u << number;
    }
    int number;
};
