#include "card.h"
struct StatusPage {
    StatusPage() : blocks(opaque(card) ? card->blocks : -1) {}
    int blocks;
};
StatusPage status_page;
int main() { return opaque(status_page).blocks != -1 || opaque(card)->blocks != 512; }
