volatile int option = 3, data_register;

struct Logger {
    Logger() : level(option), lines(0) {}
    [[gnu::noinline]] void say(int c) {
        if (level) data_register = c;
        lines++;
    }
    int level, lines;
};
Logger logger;

struct Hello {
    Hello() { logger.say('h'); }
} hello;
