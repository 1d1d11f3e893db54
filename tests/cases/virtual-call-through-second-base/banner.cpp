#include "modem.h"

struct Banner {
    Banner() : room(send(modem, 'A')) {}
    int room;
};
Banner banner;

int main() { return banner.room != 63; }
