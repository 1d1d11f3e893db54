// All the runtime that main.cpp needs. It has no delete, no destructors and no exceptions, and printf knows only %d.
#include <stdarg.h>
#include <stddef.h>

using Function = void (*)();
extern "C" {
extern Function __init_array_start[], __init_array_end[];
[[noreturn]] void _exit(int status);
int _write(int file, const char *text, int count);
void *_sbrk(ptrdiff_t increment);
}

extern "C" void __libc_init_array() {
    for (Function *f = __init_array_start; f < __init_array_end; f++)
        (*f)();
}

void *operator new[](size_t size) {
    void *block = _sbrk((size + 7) & ~7);
    if (block == (void *)-1) _exit(1);
    return block;
}

extern "C" void exit(int status) { _exit(status); }

static int print_digits(unsigned number) {
    const int before = number > 9 ? print_digits(number / 10) : 0;
    const char digit = '0' + number % 10;
    return before + _write(1, &digit, 1);
}

extern "C" int printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int count = 0;
    for (; *format; format++) {
        if (format[0] == '%' && format[1] == 'd') {
            const int number = va_arg(arguments, int);
            if (number < 0) count += _write(1, "-", 1);
            count += print_digits(number < 0 ? 0u - number : number);
            format++;
        } else {
            count += _write(1, format, 1);
        }
    }
    va_end(arguments);
    return count;
}
