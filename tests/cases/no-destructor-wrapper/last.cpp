#include "ids.h"
extern int first_id;
int last_id = ids().take();
int main() { return first_id != 10 || last_id != 12; }
