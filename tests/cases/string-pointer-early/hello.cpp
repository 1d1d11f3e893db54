extern const char *board_name;

struct Greeting {
    Greeting() : name(board_name) {}
    const char *name;
};
Greeting greeting;

int main() { return !greeting.name || greeting.name[0] != 'r'; }
