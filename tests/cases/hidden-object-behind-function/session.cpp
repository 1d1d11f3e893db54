#include "../common.h"

int next_id();

struct Session {
    Session() : id(next_id()) {}
    int id;
};
Session session;

int main() { return opaque(session).id != 1000 || next_id() != 1010; }
