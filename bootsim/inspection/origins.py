"""Which runtime library a symbol or an archive member belongs to, by its name."""

import re

LIBRARIES = ("libc", "libm", "libgcc", "libsupc++", "libstdc++")

_STRING = (
    "chr|rchr|cmp|casecmp|cpy|move|set|len|nlen|cat|lcpy|lcat|str|dup|spn|cspn|pbrk|sep|tok|coll|xfrm|error|ftime|lwr|upr"
    "|to[dfl]|told|toll|toull?"
)
_MATH = (
    "a?(sin|cos|tan)h?|atan2|exp2?|expm1|log(2|10|1p|b)?|pow|sqrt|cbrt|hypot|floor|ceil|trunc|l{0,2}(round|rint)|fmod"
    "|fabs|fm(in|ax)|modf|frexp|ldexp|scalbn|copysign|finite|nan|remainder|nearbyint|erfc?"
)
# In order: the first that matches the start of a name has it.
_SYMBOLS = {
    "libsupc++": r"__cxa_(?!atexit|finalize)|__gxx_|__dynamic_cast|__aeabi_atexit|_Z(n[wa]j|d[la]Pv)"
    r"|_Z(T[VIS])?N?K?10__cxxabiv1|_ZT[IS]P?K?[a-z]$|_ZN9__gnu_cxx\d+(__verbose|recursive_init|__concurrence)"
    r"|_Z(T[VIS])?N?K?St\d+(type_info|exception|bad_(alloc|cast|typeid|exception|array)|nothrow|uncaught"
    r"|([gs]et_)?(terminate|unexpected|new_handler))",
    "libstdc++": r"_Z(T[VISTC]|GV|Thn\d+_|Tv\w+?_\w+?_|GTt)?Z?N?K?(S[tabsiod]|9__gnu_cxx)",
    "libgcc": r"__aeabi_(?!mem|read_tp|errno|assert)|_+(gnu_)?Unwind_|__gnu_|_+restore_core_regs"
    r"|__[a-z]+([sdt][if]){1,2}[234]?$",
    "libm": rf"({_MATH})[fl]?$|__(ieee754|kernel|math|fdlib|fpclassify|rem_pio2)|__(exp|log|pow|sincos)2?f?_",
    "libc": rf"_\w+_r$|w?(mem|str|wcs)n?({_STRING})(_[lr])?$|\w*(printf|scanf)(_(i|float|common|chars))?$"
    r"|(m|c|re)alloc$|(c?free|memalign|exit|abort|atexit|raise|signal|s?rand|qsort|bsearch|l?abs|l?div|ato[ifl])$"
    r"|(f?(put|get)w?[cs]|(put|get)char|unget(w?c)|f(d?open|close|read|write|flush|seeko?|tello?|ileno)|setv?buf)$"
    r"|(setjmp|longjmp|setlocale|localeconv|(mk|gm|local)?time|tzset|getenv|environ|errno|stdin|stdout|stderr)$"
    r"|(isw|tow)[a-z]+(_l)?$|(mb|wc|btowc)[a-z]*$|_ctype_|_(global_)?(impure|atexit)|_(Balloc|Bfree|fwalk|tz|[ul]toa)"
    r"|__(libc_|malloc_|aeabi_(mem|read_tp)|cxa_|errno|assert|s[a-z_]+$|[a-z]+_vf|[df]toa|lock_|retarget_|locale|tz"
    r"|global_locale|ascii_|mprec_|(register|call)_exitproc|env_|atexit|ryu|pow5|[a-z0-9]+2[bd]$|(hi|lo)0bits|mult"
    r"|lshift|mcmp|mdiff|ulp|ratio|copybits|any_on|gethex|hex|match|[iu]toa|rt_|scatterload|iar_)",
}
_SYMBOL_PATTERNS = [(library, re.compile(pattern)) for library, pattern in _SYMBOLS.items()]
# GCC copies the whole of libsupc++ into libstdc++.a, so the archive's name does not tell the two apart.
_SUPPORT_MEMBERS = re.compile(
    r"eh_|del_op|new_(op|handler)|bad_(alloc|array|cast|typeid)|\w*type_info|tinfo|guard|pure|vec\.|vterminate|dyncast"
    r"|atexit_|nested_exception|hash_bytes|cp-demangle"
)
_ARCHIVES = {"c": "libc", "g": "libc", "m": "libm", "gcc": "libgcc", "supc++": "libsupc++", "stdc++": "libstdc++"}
_LLVM_ARCHIVES = ("c++", "c++abi", "unwind", "clang_rt.builtins")


def library_of_symbol(raw: str) -> str | None:
    return next((library for library, pattern in _SYMBOL_PATTERNS if pattern.match(raw)), None)


def library_of_member(archive: str, member: str) -> str | None:
    name = re.sub(r"^lib|(_nano|_s|-\w+)?\.a$", "", archive.rpartition("/")[2].lower())
    if name == "stdc++" and _SUPPORT_MEMBERS.match(member):
        return "libsupc++"
    if name == "c" and member.startswith("libm_"):  # picolibc keeps both in one archive
        return "libm"
    return f"lib{name}" if name in _LLVM_ARCHIVES else _ARCHIVES.get(name)
