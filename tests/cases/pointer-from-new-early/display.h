#pragma once

struct Display {
    Display();
    int lines;
};
extern Display *display;
