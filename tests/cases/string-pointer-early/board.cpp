volatile int revision = 2;
const char *board_name = revision > 1 ? "rev B" : "rev A";
