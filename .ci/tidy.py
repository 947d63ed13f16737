"""Run clang-tidy once on each source file of a build: tidy.py BUILD

Meson's own target would check a file again for each time that it is compiled.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    entries = json.loads((build / "compile_commands.json").read_text())
    by_path = {(build / entry["file"]).resolve(): entry for entry in entries}
    sources = [path for path in by_path if build not in path.parents]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(by_path.values())))

        def passes(path: Path) -> bool:
            command = ["clang-tidy", "--quiet", "-p", folder, str(path)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                print(done.stdout or done.stderr, end="", flush=True)
            return done.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(passes, sources))
    print(f"{sum(results)} of {len(results)} files are clean")
    return not (results and all(results))


if __name__ == "__main__":
    sys.exit(main())
