#pragma once
#include "../common.h"

struct Identity {
    Identity();
    uint8_t mac[6];
    uint16_t revision;
    char name[24];
};
extern Identity identity;
