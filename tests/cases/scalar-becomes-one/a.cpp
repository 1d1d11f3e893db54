extern int offset;
int first_slot = offset + 4;

int main() { return first_slot != 5; }
