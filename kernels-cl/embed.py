#!/usr/bin/env python3
"""Write kernels as C strings, with their includes resolved: embed.py OUT.c OUT.h OUT.d ROOT...

cpu/rows.cl becomes `const char cpu_rows_cl[]`. Includes of generated/ stay, for the library to
fill in when it makes a program.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
INCLUDE = re.compile(r'#include "(?!generated/)(.+)"')
ONCE = "#pragma once"
BYTES_A_LINE = 24


def resolved(name: str, seen: set[str]) -> Iterator[str]:
    lines = (FOLDER / name).read_text("ascii").splitlines()
    if name in seen and ONCE in lines:
        return
    seen.add(name)
    yield f"/* ---- {name} ---- */"
    for line in lines:
        include = INCLUDE.match(line)
        inner = list(resolved(include[1], seen)) if include else []
        if inner:
            yield from (*inner, f"/* ---- back in {name} ---- */")
        elif not include and line != ONCE:
            yield line


def definition(name: str, text: str) -> str:
    # Numbers, since C promises string literals of only 4095 characters.
    data = text.encode() + b"\0"
    lines = (
        ",".join(map(str, data[start : start + BYTES_A_LINE]))
        for start in range(0, len(data), BYTES_A_LINE)
    )
    return f"const char {name}[] = {{\n" + ",\n".join(lines) + "};\n"


def main() -> None:
    source, header, depfile, *roots = map(Path, sys.argv[1:])
    texts: dict[str, str] = {}
    read: set[str] = set()
    for root in roots:
        name = f"{root.parent.name}/{root.name}"
        seen: set[str] = set()
        texts[re.sub(r"\W", "_", name)] = "\n".join(resolved(name, seen)) + "\n"
        read |= seen
    header.write_text("".join(f"extern const char {name}[];\n" for name in texts))
    definitions = "".join(definition(name, text) for name, text in texts.items())
    source.write_text(f'#include "{header.name}"\n{definitions}')
    paths = (str(FOLDER / name).replace(" ", "\\ ") for name in sorted(read))
    depfile.write_text(f"{source}: {' '.join(paths)}\n")


if __name__ == "__main__":
    main()
