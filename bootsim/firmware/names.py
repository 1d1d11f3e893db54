"""Symbol names as people write them, and what the C++ ABI's mangled names tell."""

import re
import sys
from collections import Counter
from functools import lru_cache
from math import prod

_CLONE_SUFFIX = re.compile(r"(\.(lto_priv|constprop|isra|part|cold|llvm|localalias|__uniq|\d+))+$")
_GENERATED = re.compile(
    r"_GLOBAL__(sub_)?[ID][_.]|_sub_[ID]_\d|_Z\d\d__static_initialization_and_destruction|__static_initialization_and"
    r"|__cxx_global_(var_init|array_dtor)|__sti__|(_ZL\d+)?__tcf"
)
_RUST_ESCAPES = {"LT": "<", "GT": ">", "LP": "(", "RP": ")", "RF": "&", "BP": "*", "C": ",", "SP": "@"}
_MAX_LENGTH = 4096
_MAX_GROWTH = 1 << 22


def without_clone_suffix(raw: str) -> str:
    return _CLONE_SUFFIX.sub("", raw) if "." in raw and raw.count(".") < 64 else raw


@lru_cache(maxsize=1 << 16)
def readable(raw: str) -> str:
    """Demangled, without compiler suffixes or ABI tags."""
    if is_generated(raw) and not raw.startswith("_Z"):
        return raw
    name = without_clone_suffix(raw) or raw
    if not name.startswith("_Z") or _may_explode(name):
        return name
    if name.startswith("_ZDC") and (names := _bound_names(name[4:-1])):  # which older demanglers do not know
        return f"[{', '.join(names)}]"
    text = re.sub(r"\[abi:\w+\]", "", _demangle(name)[:_MAX_LENGTH])
    return _as_rust_path(text) if name[-20:-17] == "17h" else text


def without_parameters(name: str) -> str:
    """A readable name without its own parameter list. That of the function around a local static stays."""
    head, bracket, qualifiers = name.rpartition(")")
    depth = 1
    for index in reversed(range(len(head))) if bracket and re.fullmatch(r"[ a-z&]*", qualifiers) else ():
        depth += {")": 1, "(": -1}.get(head[index], 0)
        if not depth:
            return head[:index]
    return name


def _bound_names(text: str) -> list[str]:
    """Those of a structured binding, each after its length (Itanium C++ ABI, 5.1.2)."""
    names = []
    while length := re.match(r"\d{1,4}", text):
        end = length.end() + int(length[0])
        names.append(text[length.end() : end])
        text = text[end:]
    return [] if text else names


def _may_explode(name: str) -> bool:
    """Back references multiply the length, so a name of 300 characters could take the demangler hours."""
    if name.count("S") < 16:
        return False
    uses = Counter(re.findall(r"S[0-9A-Z]{0,2}_", name))
    return prod(count + 1 for count in uses.values()) > _MAX_GROWTH


def _as_rust_path(text: str) -> str:
    """Rust borrows the C++ scheme, but escapes punctuation and appends a hash."""
    path, hashes = re.subn(r"::h[0-9a-f]{16}$", "", text)
    if not hashes:
        return text
    path = re.sub(r"(^|::)_\$", r"\1$", path).replace("..", "::")
    return re.sub(
        r"\$(?:u([2-7][0-9a-f])|([A-Z]+))\$",
        lambda match: chr(int(match[1], 16)) if match[1] else _RUST_ESCAPES.get(match[2], match[0]),
        path,
    )


def _demangle(name: str) -> str:
    # Imported late: cxxfilt searches the host's libraries on import, and C firmware never needs it.
    if sys.platform == "win32":
        import pycxxfilt

        return str(pycxxfilt.demangle(name) or name)
    import cxxfilt

    try:
        return str(cxxfilt.demangle(name))
    except (cxxfilt.Error, UnicodeError):
        return name


@lru_cache(maxsize=1 << 16)
def is_generated(raw: str) -> bool:
    """Whether the compiler wrote this function to construct or destroy static objects."""
    return _GENERATED.match(raw) is not None


@lru_cache(maxsize=1 << 16)
def is_merged(raw: str) -> bool:
    """Whether this is the one function into which GCC's LTO merges many files' initializers."""
    return raw.startswith(("_sub_I_", "_sub_D_")) or re.match(r"_GLOBAL__[ID]_\d{5}_\d", raw) is not None


def _is_special_member(raw: str, code: str, prefix: str) -> bool:
    if not re.search(code, raw):
        return False
    scopes = readable(raw)
    while (shorter := re.sub(r"<[^<>]*>|\(anonymous namespace\)", "", scopes)) != scopes:
        scopes = shorter
    return re.search(rf"\b(\w+)::{prefix}\1\(", scopes) is not None


def is_constructor(raw: str) -> bool:
    """Itanium C++ ABI, 5.1.4.3: C1, C2 and C3, GCC's unified C4 and C5, and the inheriting CI1 and CI2."""
    return _is_special_member(raw, r"C[1-5][EIB]", "") or re.match(r"_ZN.*\DCI[12][NS\d]", raw) is not None


def is_destructor(raw: str) -> bool:
    return _is_special_member(raw, r"D[0-5][EB]", "~")


def guard_of(raw: str) -> str:
    """The name of an object's guard variable (Itanium C++ ABI, 5.1.4.4)."""
    name = without_clone_suffix(raw)
    return "_ZGV" + (name[2:] if name.startswith("_Z") else f"{len(name)}{name}")
