#include "say.h"

void blink(int times);
extern int blinks;

struct Banner { Banner() { say("banner shown\n"); } };
Banner banner;

int main() { blink(3); return blinks != 3; }
