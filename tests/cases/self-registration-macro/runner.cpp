#include "check.h"
Check *first_check;
CHECK(runner, 4);
int main() {
    int seen = 0;
    for (Check *check = first_check; check; check = check->next) seen |= check->run();
    return seen != 15;
}
