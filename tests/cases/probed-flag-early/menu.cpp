extern const bool has_radio;

struct Menu {
    Menu() : entries(has_radio ? 5 : 4) {}
    int entries;
};
Menu menu;

int main() { return menu.entries != 5; }
