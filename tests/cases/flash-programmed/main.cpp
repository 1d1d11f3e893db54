#include "../common.h"

#define FLASH_KEYR REG(0x40023C04)
#define FLASH_SR REG(0x40023C0C)
#define FLASH_CR REG(0x40023C10)
struct Settings {
    Settings() {
        FLASH_KEYR = 0x45670123, FLASH_KEYR = 0xCDEF89AB;
        FLASH_CR = 2 | 3 << 3 | 2 << 8;
        SET_BITS(FLASH_CR, 1 << 16);
        while (FLASH_SR & 1 << 16) {}
        FLASH_CR = 1 | 2 << 8;
        REG(0x0800C000) = 42;
        while (FLASH_SR & 1 << 16) {}
        FLASH_CR = 1u << 31;
        if (REG(0x0800C000) != 42) abort();
    }
} settings;
int main() {}
