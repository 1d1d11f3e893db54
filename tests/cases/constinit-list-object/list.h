#pragma once

struct Node;

struct List {
    constexpr List() : head(nullptr) {}
    Node *head;
};
extern List handlers;
extern volatile int option;

struct Node {
    Node() : id(option), next(handlers.head) { handlers.head = this; }
    int id;
    Node *next;
};
int length(const List &list);
