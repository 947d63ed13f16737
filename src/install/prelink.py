#!/usr/bin/env python3
"""Join an archive into one object whose only global names are the API's.

prelink.py ARCHIVE OBJECT OBJCOPY COMPILER [FLAG...]
"""

import subprocess
import sys

# The compiler's own helpers, which the final link merges by name with the application's copies.
SHARED_HELPERS = ["__x86.get_pc_thunk.*", "DW.ref.*", ".refptr.*"]

# On Windows this section would make an application export the API too.
DLL_EXPORTS = ".drectve"


def main() -> None:
    archive, joined, objcopy, *compiler = sys.argv[1:]
    whole = ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
    subprocess.run([*compiler, "-r", "-nostdlib", *whole, "-o", joined], check=True)
    keep = [f"--keep-global-symbol={name}" for name in ["stencl_*", *SHARED_HELPERS]]
    subprocess.run([objcopy, "--wildcard", *keep, "-R", DLL_EXPORTS, joined], check=True)


if __name__ == "__main__":
    main()
