#pragma once
struct Check {
    int (*run)();
    Check *next;
};
extern Check *first_check;
struct Registrar {
    explicit Registrar(Check &check) {
        check.next = first_check;
        first_check = &check;
    }
};
#define CHECK(name, result) static Check name##_node{[] { return result; }, nullptr}; static Registrar name##_registrar(name##_node)
