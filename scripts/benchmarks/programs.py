"""Firmware to time, each large in one way. It is built on first use, for the STM32F4."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path

from bootsim.samples import compiler

CACHE = Path(tempfile.gettempdir()) / "bootsim-benchmark"
Sources = dict[str, str]

_MAIN = {"main.cpp": "volatile int seed = 1;\nint main() { for (;;) seed = 0; }\n"}
_CONTAINERS = """#include <functional>
#include <map>
#include <string>
#include <vector>
struct Menu@ {
    std::map<std::string, int> items;
    std::vector<std::function<int(int)>> actions;
    int total = 0;
    Menu@() {
        for (int i = 0; i < 8; i++) {
            items["menu@_entry_" + std::to_string(i)] = i;
            actions.push_back([this, i](int x) { return total + x * i; });
        }
        for (auto &action : actions) total += action(@);
    }
};
Menu@ menu@;
"""
_DEVICE = """extern volatile int seed;
struct Device@ { Device@() : id(seed + @) {} int id;
    virtual int get() { return id; } virtual void clear() { id = @; } };
"""
_BYTEWISE_STARTUP = """extern char _sidata[], _sdata[], _edata[], _sbss[], _ebss[];
void __libc_init_array(void);
int main(void);
void Reset_Handler(void) {
    const char *source = _sidata;
    for (volatile char *p = _sdata; p < _edata;) *p++ = *source++;
    for (volatile char *p = _sbss; p < _ebss;) *p++ = 0;
    __libc_init_array();
    main();
}
"""
_MORE_RAM = (compiler.PLATFORM / "stm32f4.ld").read_text().replace("LENGTH = 128K", "LENGTH = 256K")


def _files(template: str, count: int) -> Sources:
    return {f"unit{number}.cpp": template.replace("@", str(number)) for number in range(count)}


def _one_object_a_file(count: int) -> Sources:
    return _files(_DEVICE + "Device@ device@;\n", count)


def _many_initializers(count: int) -> Sources:
    """A file has an initializer for each priority, which spares compiling so many files. Each brings five symbols."""
    objects = [(_DEVICE + f"[[gnu::init_priority({101 + n})]] Device@ device@;\n") for n in range(100)]
    text = "".join(
        source.replace("Device@", f"Device@_{n}").replace("device@", f"device@_{n}") for n, source in enumerate(objects)
    )
    return _files(text, count // 100)


def _constructor(body: str, declarations: str = "") -> Sources:
    return {"work.cpp": f"extern volatile int seed;\n{declarations}\nstruct Work {{ Work() {{ {body} }} }} work;\n"}


def _computing(millions: int) -> Sources:
    loop = f"for (int i = 0; i < {millions * 200_000}; i++) x ^= x << 13, x ^= x >> 17, x ^= x << 5;"
    return _constructor(f"unsigned x = seed; {loop} seed = x;")


def _sweeping(times: int) -> Sources:
    loop = f"for (int n = 0; n < {times}; n++) for (auto &word : buffer) word = word * 3 + n;"
    return _constructor(loop, "volatile unsigned buffer[16384];")


def _bytewise(data: int, bss: int) -> Sources:
    buffers = f"char table[{data}] = {{1}}, buffer[{bss}];"
    sources = _constructor("seed = table[seed] + buffer[seed];", buffers)
    return {"stm32f4.ld": _MORE_RAM, "reset.c": _BYTEWISE_STARTUP, **sources}


PROGRAMS: dict[str, Callable[[], Sources]] = {
    "3 files": lambda: _one_object_a_file(3),
    "30 files of containers": lambda: _files(_CONTAINERS, 30),
    "1,000 files": lambda: _one_object_a_file(1_000),
    "30 files and a fiasco": lambda: {
        "early.cpp": "struct Late { Late(); int value; };\nextern Late late;\nvolatile int early = late.value;\n",
        **_files(_CONTAINERS, 29),
        "late.cpp": _CONTAINERS.replace("@", "29") + "struct Late { Late(); int value; } late;\n"
        "Late::Late() : value(menu29.total) {}\n",
    },
    "1,000 initializers": lambda: _many_initializers(1_000),
    "10,000 initializers": lambda: _many_initializers(10_000),
    "5 million instructions": lambda: _computing(5),
    "50 million instructions": lambda: _computing(50),
    "64 KB swept 10 times": lambda: _sweeping(10),
    "64 KB swept 100 times": lambda: _sweeping(100),
    "byte loops over 16 B": lambda: _bytewise(8, 8),
    "byte loops over 192 KB": lambda: _bytewise(64 << 10, 128 << 10),
}


def image(name: str) -> Path:
    files = {**PROGRAMS[name](), **_MAIN}
    folder = CACHE / hashlib.sha256(repr(files).encode()).hexdigest()[:12]
    elf = folder / "firmware.elf"
    if not elf.exists():
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in files.items():
            (folder / file).write_text(text)
        recipe = {"sources": [file for file in files if not file.endswith(".ld")], "cxx_flags": "-Wno-psabi"}
        compiler.compile_program(folder, recipe, "stm32f4", "gcc-Os", elf)
    return elf
