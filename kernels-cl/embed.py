#!/usr/bin/env python3
"""Write kernel files as C strings: embed.py OUT.c OUT.h FILE...

rows.cl becomes `const char rows_cl[]`.
"""

import sys
from pathlib import Path

BYTES_A_LINE = 24


def definition(name: str, path: Path) -> str:
    # Numbers, since C promises string literals of only 4095 characters.
    data = f'#line 1 "{path.name}"\n'.encode() + path.read_text("ascii").encode() + b"\0"
    lines = (
        ",".join(map(str, data[start : start + BYTES_A_LINE]))
        for start in range(0, len(data), BYTES_A_LINE)
    )
    return f"const char {name}[] = {{\n" + ",\n".join(lines) + "};\n"


def main() -> None:
    source, header, *paths = map(Path, sys.argv[1:])
    files = {path.name.replace(".", "_"): path for path in paths}
    header.write_text("".join(f"extern const char {name}[];\n" for name in files))
    definitions = "".join(definition(name, path) for name, path in files.items())
    source.write_text(f'#include "{header.name}"\n{definitions}')


if __name__ == "__main__":
    main()
