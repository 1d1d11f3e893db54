"""Generate a labelled multi-file C++ program from a seed, with a known graph of who uses whom during start-up.

Every object's initialiser takes a value from inline assembly and every use goes through a pointer that the compiler
cannot follow, so no optimiser changes the graph. `main` returns 0 only if each object holds the value that this model
predicts, early reads of zero included, which lets QEMU confirm the model.
"""

import json
import random
from itertools import pairwise
from typing import NamedTuple

from labelled import Label
from toolchain import BOARDS, CACHE, CASES, VARIANTS

DEFAULT_PRIORITY = 65535


class Style(NamedTuple):
    """One way to write a dynamically initialised object. In the templates @ is its number and $ its initial value."""

    name: str  # As a report names it.
    declaration: str
    definition: str  # PRIORITY marks where init_priority may go.
    uses: dict  # From a kind of use to its expression, which gives the object's value; a write gives 0.
    tells: bool = False  # The machine code alone shows that it is constructed: a call, a vptr or a guard.
    own_file: bool = False  # The language leaves its place among its file's initializers open.


def _uses(expression):
    return {
        "read": f"opaque({expression}).value",
        "write": f"(set_mode(opaque({expression}).mode), 0)",
        "memcpy": f"copy_of({expression}).value",
    }


MEMBERS = "int value, mode;"
INLINE_CLASS = f"struct Type@ {{ explicit Type@(int v) : value(v), mode(1) {{}} {MEMBERS} }};"
CLASS = f"struct Type@ {{ [[gnu::noipa]] explicit Type@(int v); {MEMBERS} }};"
CONSTRUCTOR = "Type@::Type@(int v) : value(v), mode(1) {}\n"
STYLES = {
    "object": Style(
        "object@", f"{CLASS} extern Type@ object@;", CONSTRUCTOR + "PRIORITY Type@ object@($);", _uses("object@"), True
    ),
    "inlined": Style(
        "app::inlined@",
        f"{INLINE_CLASS} namespace app {{ extern Type@ inlined@; }}",
        "namespace app { PRIORITY Type@ inlined@($); }",
        _uses("app::inlined@"),
    ),
    "scalar": Style("scalar@", "extern int scalar@;", "int scalar@ = $;", {"read": "opaque(scalar@)"}),
    "array": Style(
        "array@",
        f"{INLINE_CLASS} extern Type@ array@[3];",
        "Type@ array@[3] = {\n    Type@(at_run_time(1)),\n    Type@($),\n    Type@(at_run_time(3)),\n};",
        _uses("array@[1]"),
    ),
    "static member": Style(
        "Owner@::member",
        f"{INLINE_CLASS} struct Owner@ {{ static Type@ member; }};",
        "Type@ Owner@::member($);",
        _uses("Owner@::member"),
    ),
    "template static": Style(
        "Holder@<2>::member",
        f"{INLINE_CLASS} template <int N> struct Holder@ {{ static Type@ member; }};",
        "template <int N> Type@ Holder@<N>::member($);\ntemplate struct Holder@<2>;",
        _uses("Holder@<2>::member"),
        tells=True,
        own_file=True,
    ),
    "polymorphic": Style(
        "device@",
        f"struct Type@ {{ explicit Type@(int v); virtual int get() const; {MEMBERS} }}; extern Type@ device@;",
        "Type@::Type@(int v) : value(v), mode(1) {}\nint Type@::get() const { return value; }\n"
        "PRIORITY Type@ device@($);",
        {"read": "opaque(device@).value", "virtual": "opaque(device@).get()"},
        tells=True,
    ),
    "pointer": Style(
        "pointer@",
        f"{INLINE_CLASS} extern Type@ *pointer@;",
        "Type@ *pointer@ = new Type@($);",
        {"read": "value_or_zero(opaque(pointer@))"},
    ),
    "file static": Style(
        "hidden@",
        f"{CLASS} int read_hidden@();",
        CONSTRUCTOR + "PRIORITY static Type@ hidden@($);\nint read_hidden@() { return opaque(hidden@).value; }",
        {"read": "read_hidden@()"},
        tells=True,
    ),
}


class Idiom(NamedTuple):
    """Correct code that any initializer may use, in any order. Its use evaluates to 0."""

    declaration: str
    definition: str
    use: str
    ordered: bool = False  # Only safe for initializers that follow the header in their file's order.


IDIOMS = (
    Idiom("extern int instances;", "int instances;", "(opaque(instances)++, 0)"),
    Idiom(
        "struct Tally { constexpr Tally() : count(5) {} ~Tally() { BARRIER(); } int count; }; extern Tally tally;",
        "constinit Tally tally;",
        "(opaque(tally).count++ < 5)",
    ),
    Idiom(
        "struct Link { Link *next; }; extern Link *list_head;",
        "Link *list_head = nullptr;",
        "(list_head = new Link{opaque(list_head)}, 0)",
    ),
    Idiom(
        "struct Lazy { Lazy(); int value; }; Lazy &lazy();",
        "Lazy::Lazy() : value(at_run_time(7)) {}\nLazy &lazy() { static Lazy instance; return instance; }",
        "(opaque(lazy()).value - 7)",
    ),
    Idiom(
        "struct Shared { Shared() : value(at_run_time(9)) {} int value; }; inline Shared shared;",
        "",
        "(opaque(shared).value - 9)",
        ordered=True,
    ),
    Idiom(
        "struct Stream { Stream() : value(at_run_time(4)) {} int value; }; extern Stream &stream;\n"
        "static struct StreamInit { StreamInit(); } stream_init;",
        "static int stream_users;\nstatic union StreamStorage { constexpr StreamStorage() : none() {} char none; "
        "Stream stream; } storage;\nconstinit Stream &stream = storage.stream;\n"
        "StreamInit::StreamInit() { if (stream_users++ == 0) new (&stream) Stream; }",
        "(opaque(stream).value - 4)",
        ordered=True,
    ),
)

HEADER = """#pragma once
#include <cstring>
#include <new>

#include "common.h"

template <class T> int value_or_zero(const T *object) { return object ? object->value : 0; }
INLINE void set_mode(volatile int &mode) { mode = 2; }
template <class T> T copy_of(const T &object) {
    T copy(0);
    memcpy(static_cast<void *>(&copy), &object, at_run_time(sizeof copy));
    return copy;
}
"""
MAIN = """#include <unistd.h>

#include "program.h"

HANDLER HardFault_Handler() { _exit(3); }
"""
CRASH_STATUS = 3


class Node(NamedTuple):
    number: int
    style: Style
    file: int
    priority: int

    def fill(self, template):
        return template.replace("@", str(self.number))

    @property
    def name(self):
        return self.fill(self.style.name)


class Truth(NamedTuple):
    early: set  # Names of the nodes used before their construction.
    lucky: set  # Names of the nodes that only link order had constructed in time.
    values: dict  # From the name of each node that gets constructed, in order, to its value.
    crashes: bool


class Program(NamedTuple):
    label: Label
    board: str
    variant: str
    exit_status: int  # On a chip.


def _place_nodes(rng):
    """The objects, in the order in which they are initialised."""
    files = rng.randint(2, 5)
    nodes = []
    for number in range(rng.randint(4, 10)):
        style = rng.choice(list(STYLES.values()))
        # Shared files are numbered in hundreds, which leaves room between them for files of one object.
        file = 100 * rng.randrange(files) + (number + 1 if style.own_file else 0)
        ranked = "PRIORITY" in style.definition and rng.random() < 0.25
        nodes.append(Node(number, style, file, rng.choice((200, 300)) if ranked else DEFAULT_PRIORITY))
    return sorted(nodes, key=lambda node: (node.priority, node.file, node.number))


def _is_guaranteed(used, user):
    return used.priority < user.priority or used.file == user.file


def _choose_uses(rng, nodes):
    """From a node number to its (used node, kind of use). One program in three may use what is not yet constructed."""
    flavour = rng.choice(("correct", "lucky", "broken"))
    uses = {}
    for position, user in enumerate(nodes):
        candidates = [used for used in nodes[:position] if flavour != "correct" or _is_guaranteed(used, user)]
        if flavour == "broken":
            candidates += nodes[position + 1 :]
        chosen = rng.sample(candidates, min(len(candidates), rng.randint(0, 2)))
        uses[user.number] = [(used, rng.choice(list(used.style.uses))) for used in chosen]
    return uses


def _simulate(nodes, uses, stop_at_crash):
    early, lucky, values = set(), set(), {}
    for user in nodes:
        value = user.number + 1
        for used, kind in uses[user.number]:
            if used.name not in values:
                early.add(used.name)
                if kind == "virtual" and stop_at_crash:
                    return Truth(early, lucky, values, crashes=True)
            elif not _is_guaranteed(used, user):
                lucky.add(used.name)
            value += 0 if kind == "write" else values.get(used.name, 0)
        values[user.name] = value
    return Truth(early, lucky, values, crashes=False)


def _write_sources(rng, nodes, uses, values):
    idioms = rng.sample(IDIOMS, rng.randint(1, 4))
    header = [HEADER, *(idiom.declaration for idiom in idioms), *(node.fill(node.style.declaration) for node in nodes)]
    files = {file: ['#include "program.h"'] for file in sorted({node.file for node in nodes})}
    for idiom in idioms:
        files[rng.choice(list(files))].append(idiom.definition)
    for node in sorted(nodes, key=lambda node: node.number):
        terms = [used.fill(used.style.uses[kind]) for used, kind in uses[node.number]]
        follows_header = node.priority == DEFAULT_PRIORITY and not node.style.own_file
        terms += [idiom.use for idiom in idioms if (follows_header or not idiom.ordered) and rng.random() < 0.4]
        if (other := rng.choice(nodes)).style is not STYLES["file static"] and rng.random() < 0.3:
            terms.append(f"(&opaque({other.name}), 0)")  # Taking an address is no use.
        steps = "".join(f"    sum += {term};\n" for term in terms)
        inlining = rng.choice(("INLINE", "static", "[[gnu::noinline]] static"))
        priority = "" if node.priority == DEFAULT_PRIORITY else f"[[gnu::init_priority({node.priority})]] "
        definition = node.style.definition.replace("PRIORITY ", priority).replace("$", "compute@()")
        compute = f"{inlining} int compute@() {{\n    int sum = at_run_time(@ + 1);\n{steps}    return sum;\n}}"
        files[node.file].append(node.fill(f"\n{compute}\n{definition}"))
    checks = [f"{node.fill(node.style.uses['read'])} != {values[node.name]}" for node in nodes]
    sources = {f"unit{index}.cpp": "\n".join(lines) + "\n" for index, lines in enumerate(files.values())}
    sources["main.cpp"] = f"{MAIN}\nint main() {{\n    return " + "\n        || ".join(checks) + ";\n}\n"
    return {"program.h": "\n".join(header) + "\n", **sources}


def _findings(truth):
    return {f"use-before-construction:{name}": name for name in truth.early} | {
        f"order-dependence:{name}": name for name in truth.lucky - truth.early
    }


def _hidden_by_lto(nodes, uses, truth):
    """Lucky objects whose only such user comes next. LTO leaves the code of a constructor that uses its own object."""
    hidden = set()
    for used, following in pairwise(nodes):
        users = [
            user for user in nodes if not _is_guaranteed(used, user) and any(u is used for u, _ in uses[user.number])
        ]
        if used.name in truth.lucky - truth.early and users == [following]:
            hidden.add(used.name)
    return hidden


def generate(seed):
    """Write the program of this seed as a case folder. The toolchain variants and the boards take turns."""
    rng = random.Random(seed)
    variant, board = VARIANTS[seed % len(VARIANTS)], BOARDS[seed % len(BOARDS)]
    nodes = _place_nodes(rng)
    uses = _choose_uses(rng, nodes)
    truth, without_crash = (_simulate(nodes, uses, stop_at_crash) for stop_at_crash in (True, False))
    files = _write_sources(rng, nodes, uses, without_crash.values)
    # Without debug info, an inlined construction is the same machine code as an assignment.
    unclear = {node.name for node in nodes if variant == "gcc-nodebug" and not node.style.tells}
    if variant == "gcc-lto":  # With no source line, a scalar that is initialised to 1 is a flag being set.
        flags = {n.name for n in nodes if n.style is STYLES["scalar"] and without_crash.values[n.name] == 1}
    else:
        flags = set()
    findings = _findings(truth)
    hidden = _hidden_by_lto(nodes, uses, truth) | flags & (truth.lucky | truth.early) if variant == "gcc-lto" else set()
    possible = {*_findings(without_crash), *(f"order-dependence:{name}" for name in without_crash.lucky)}
    recipe = {
        "about": f"Generated from seed {seed}",
        "sources": [name for name in files if name.endswith(".cpp")],
        "flags": f"-I{CASES}",
        "expect": sorted(pattern for pattern, name in findings.items() if name not in unclear | hidden),
        "undecidable": sorted(hidden),
        "suspect": sorted(f"use-before-construction:{name}" for name in truth.early & unclear),
        "allow": sorted(possible) + ["bad-access", "illegal-instruction"] * truth.crashes,
        "outcome": ["fault" if truth.crashes else "main"],
        "constructs": [name for name in truth.values if name not in unclear],
    }
    files["case.toml"] = "".join(f"{key} = {json.dumps(value)}\n" for key, value in recipe.items())
    folder = CACHE / "generated" / f"seed-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return Program(Label(folder), board, variant, CRASH_STATUS if truth.crashes else 0)
