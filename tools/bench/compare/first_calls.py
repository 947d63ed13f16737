"""The group `first`: whole processes of the command, on a small volume, with every cache empty."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from results import Row

GROUP = "first"
COMMANDS = {
    "sobel": ["sobel"],
    "gauss-grad": ["gradient", "--sigma", "2"],
    "poisson": ["poisson"],
    "frangi": ["frangi", "--scales", "1,1.67,2.33,3"],
}
SHAPE = (32, 32, 32)
ROUNDS = 3
ONE_LINE_KERNEL = [sys.executable, "-S", str(Path(__file__).with_name("one_line_kernel.py"))]
CACHE_FOLDERS = ("STENCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME")


def name_of(command: str, *, auto: bool = False) -> str:
    """Give a command's workload, on a device that is named or on the default one."""
    return f"{GROUP}-auto-{command}" if auto else f"{GROUP}-{command}"


def _cold_ms(words: Sequence[str], timeout: float, **variables: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | dict.fromkeys(CACHE_FOLDERS, cache) | variables
        start = time.perf_counter()
        subprocess.run(
            words, env=environment, timeout=timeout, capture_output=True, text=True, check=True
        )
        return 1000 * (time.perf_counter() - start)


def _measure(stencl: str, command: str, device: str, rounds: int, timeout: float) -> Row:
    # The default device is to be the CPU's, also on a machine that has a GPU.
    variables = {"CUDA_VISIBLE_DEVICES": ""} if device == "auto" else {}
    times, ratios = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder, name)) for name in ("in.npy", "out.npy")]
        _cold_ms([stencl, "phantom", files[0], "--shape", "x".join(map(str, SHAPE))], timeout)
        words = [stencl, *COMMANDS[command], *files, "--device", device]
        for _ in range(rounds):
            times.append(_cold_ms(words, timeout, **variables))
            if device == "opencl:cpu":
                ratios.append(times[-1] / _cold_ms(ONE_LINE_KERNEL, timeout))
    row = {"status": "ok", "shape": list(SHAPE), "ms": statistics.median(times)}
    return row | ({"of_one_line": statistics.median(ratios)} if ratios else {})


def measure(stencl: str, device: str, only: str, *, quick: bool, timeout: float) -> list[Row]:
    """Give a device's rows that `only` chooses. Those of `opencl:cpu` include the default's."""
    selectors = [device, "auto"] if device == "opencl:cpu" else [device]
    rows = []
    for selector in selectors:
        for command in COMMANDS:
            name = name_of(command, auto=selector != device)
            if not any(w in ("all", GROUP) or fnmatchcase(name, w) for w in only.split(",")):
                continue
            try:
                row = _measure(stencl, command, selector, 1 if quick else ROUNDS, timeout)
            except subprocess.CalledProcessError as error:
                row = {"status": "failed", "reason": error.stderr.strip().partition("\n")[0]}
            except (subprocess.TimeoutExpired, OSError) as error:
                row = {"status": "failed", "reason": str(error)}
            rows.append({"name": name, "group": GROUP, **row})
    return rows
