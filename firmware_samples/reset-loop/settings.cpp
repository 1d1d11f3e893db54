#include "registers.h"

constexpr uint32_t SETTINGS_MAGIC = 0x5E771265;

volatile uint32_t stored_magic = 0xFFFFFFFF;  // as on a new board

[[noreturn]] static void system_reset() {
    SCB_AIRCR = AIRCR_SYSRESETREQ;
    for (;;) {}
}

struct Settings {
    Settings() : magic(stored_magic) {
        if (magic != SETTINGS_MAGIC) system_reset();
    }
    uint32_t magic;
};

Settings settings;

int main() { return settings.magic != SETTINGS_MAGIC; }
