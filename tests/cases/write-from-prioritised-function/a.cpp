volatile int stored = 1;

struct Config {
    Config() : level(stored), size(4) {}
    volatile int level;
    int size;
};
Config config;
__attribute__((constructor(150))) static void override_level() { config.level = 5; }

int main() { return config.level != 5; }
