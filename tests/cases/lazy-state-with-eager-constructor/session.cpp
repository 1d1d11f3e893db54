extern "C" unsigned next_random();
unsigned session_key = next_random();
int main() { return session_key != 43 || next_random() != 44; }
