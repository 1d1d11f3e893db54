#include "scratch.h"
char scratch[32];
struct Length {
    int value = measure("mk2");
};
Length model_length;
