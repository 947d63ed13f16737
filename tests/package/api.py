#!/usr/bin/env python3
"""Hold the public API to its record, api.txt.

api.py LIBRARY...   check the headers, and that each library exports their functions alone
api.py --update     record what the headers have gained; nothing may change or go
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

RECORD = Path(__file__).resolve().with_name("api.txt")
INCLUDE = RECORD.parents[2] / "include"
HEADERS = sorted(INCLUDE.glob("stencl/*.h"))

# What the compiler adds to any object, for the linker to merge.
COMPILER_HELPERS = ("DW.ref.", "__x86.get_pc_thunk.")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def declarations():
    text = "".join(header.read_text() for header in HEADERS)
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    text = re.sub(r"^#(.*\\\n)*.*", "", text, flags=re.MULTILINE)
    return " ".join(text.split())


def layout_statements(text):
    """C statements that print each enum's values and each struct's layout."""
    for enum, body in re.findall(r"typedef enum (\w+) {(.*?)}", text):
        for name in re.findall(r"(?:^|,) (\w+)", body):
            yield f'printf("enum {enum}: {name} = %d\\n", (int){name});'
    for struct, body in re.findall(r"typedef struct (\w+) {(.*?)}", text):
        yield f'printf("struct {struct}: %zu bytes\\n", sizeof({struct}));'
        for field in map(str.strip, body.split(";")[:-1]):
            name = re.search(r"(\w+)(\)\(|\[|$)", field)[1]
            place = f"offsetof({struct}, {name}), sizeof((({struct} *)0)->{name})"
            yield f'printf("field {struct} %zu+%zu: {field}\\n", {place});'


def describe(text):
    includes = "".join(f"#include <stencl/{header.name}>\n" for header in HEADERS)
    statements = "\n".join(layout_statements(text))
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "layout.c"), Path(folder, "layout")
        source.write_text(f"#include <stdio.h>\n{includes}int main(void) {{\n{statements}\n}}\n")
        output_of(*shlex.split(os.getenv("CC", "cc")), "-I", INCLUDE, source, "-o", program)
        lines = output_of(program).splitlines()
    lines += [f"callback {each}" for each in re.findall(r"typedef ([\w *]+\(\*.*?);", text)]
    return lines + [f"function {each}" for each in re.findall(r"STENCL_API (.*?);", text)]


def struct_sizes(lines):
    found = (re.fullmatch(r"struct (\w+): (\d+) bytes", line) for line in lines)
    return {match[1]: int(match[2]) for match in found if match}


def hidden_padding(lines):
    for struct, size in struct_sizes(lines).items():
        fields = re.findall(rf"^field {struct} \d+\+(\d+)", "\n".join(lines), re.MULTILINE)
        if padding := size - sum(map(int, fields)):
            yield f"{struct} has {padding} bytes of hidden padding"


def broken_promises(recorded, lines):
    # A struct may grow, and the lines of its fields show that it did so at the end.
    for line in recorded:
        if line not in lines and not line.startswith("struct "):
            yield f"changed or gone: {line}"


def wrong_exports(library, functions):
    table = "--extern-only" if library.endswith(".a") else "--dynamic"
    names = re.findall(r"^\w+ \w (\S+)$", output_of("nm", table, "--defined-only", library), re.M)
    exported = {name for name in names if not name.startswith(COMPILER_HELPERS)}
    yield from (f"{library} lacks {name}" for name in sorted(functions - exported))
    yield from (f"{library} also exports {name}" for name in sorted(exported - functions))


def main(arguments):
    text = declarations()
    lines = describe(text)
    recorded = RECORD.read_text().splitlines()
    faults = [*hidden_padding(lines), *broken_promises(recorded, lines)]
    if arguments != ["--update"]:
        faults += [f"new, so run api.py --update: {line}" for line in lines if line not in recorded]
        functions = set(re.findall(r"STENCL_API [\w *]*?(\w+)\(", text))
        for library in arguments:
            faults += wrong_exports(library, functions)
    elif not faults:
        RECORD.write_text("".join(f"{line}\n" for line in lines))
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
