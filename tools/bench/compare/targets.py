"""The speeds that stencl is meant to reach."""

from collections.abc import Sequence
from dataclasses import dataclass

import first_calls
from peers.registry import CORE, GAUSSIAN, NARROW, PORES, TENSORS, VOLUMES
from results import Results

FASTEST = "the fastest peer"
FIGURES = {
    "ms": "time in ms",
    "first_ms": "first call in ms",
    "share": "share of the floor",
    "of_core": "rate over the core workload's",
    "gain": "speed over the separate calls",
    "of_read": "share of the time to read the array",
    "of_bare": "time over a bare launch's",
    "of_one_line": "time over a process's that runs a one-line kernel",
    "of_slower_copy": "time over the slower one-way copy's",
    "speedup": "speed over plain upload, run, download",
    "iterations": "iterations",
    "growth_mib": "resident growth in MiB",
}


@dataclass(frozen=True)
class Target:
    """A bound that each of some workloads must keep."""

    workloads: Sequence[str] | str  # names, or a group
    measure: str  # one of FIGURES, or the peer or device whose time is divided by stencl's
    bound: float
    at_most: bool = False

    def worst(self, results: Results, device: str) -> tuple[float, str] | None:
        """Give the worst value and its workload; nothing unless all that apply were measured."""
        names = self.workloads
        if isinstance(names, str):
            names = results.workloads(names)
        values = []
        for name in names:
            if results.row(device, name).get("status") == "skipped":
                continue
            if self.measure in FIGURES:
                value = results.figure(device, name, self.measure)
            else:
                value = results.speedup(
                    device, name, None if self.measure == FASTEST else self.measure
                )
            if value is None:
                return None
            values.append((value, name))
        return (max if self.at_most else min)(values) if values else None

    def is_met(self, value: float) -> bool:
        """Tell whether a value keeps the bound."""
        return value <= self.bound if self.at_most else value >= self.bound


def _shares(**bounds: float) -> list[Target]:
    return [Target([name], "share", bound) for name, bound in bounds.items()]


_COMPILED = [Target("cliffs", "of_core", 0.8), Target("custom", "of_core", 0.9)]
_NO_COPIES = Target("memory", "growth_mib", 16, at_most=True)
_NARROW = Target([name for name in NARROW if name.startswith("narrow")], "of_core", 1 / 3)
_SKIPPING = Target(
    [f"skip-{name}" for name in ("blur", "gradient", "gauss-grad", "sobel", "laplacian")],
    "of_core",
    1 / 2.5,
)
# Less a margin for the scatter of two timings of the same launches.
_NO_LOSS = Target("heavy", "gain", 0.95)
_EVERY_CPU = [
    _NO_LOSS,
    _SKIPPING,
    Target("tensor-memory", "growth_mib", 256, at_most=True),
    _NO_COPIES,
    _NARROW,
    *(Target(g, "SciPy", 1) for g in ("wide", "sigma", "kernel")),
]


def _iterations(pores: Sequence[str], balls: Sequence[str]) -> list[Target]:
    return [
        Target(pores, "iterations", 40, at_most=True),
        Target(balls, "iterations", 20, at_most=True),
    ]


def _fusion(flat: float, deep: float, edges: float, systems: float, read: float) -> list[Target]:
    """List the gains of steps in 2D and 3D, of a chain, and of steps of several arrays."""
    borders = ("stages", "wrap", "constant", "reflect101", "extrapolate")
    return [
        Target(["heat2"], "gain", flat),
        Target([f"own2-{name}" for name in borders], "gain", flat),
        Target(["heat3"], "gain", deep),
        Target(["own3-wrap", "own3-symmetric"], "gain", deep),
        Target(["blur-sobel"], "gain", edges),
        Target(["gray-scott", "total-variation"], "gain", systems),
        Target(["sum-squares"], "of_read", read),
    ]


_BALLS = ("disc-256", "disc-1024", "sphere-64", "sphere-128")

# Whole processes with empty caches. A bound applies once its command is in first_calls.COMMANDS.
_OF_ONE_LINE = {"sobel": 1.7, "gauss-grad": 3, "poisson": 7, "frangi": 5}
_FIRST_ON_CPU = [
    Target(
        [first_calls.name_of(name, auto=True) for name in first_calls.COMMANDS],
        "ms",
        500,
        at_most=True,
    ),
    *(
        Target([first_calls.name_of(name)], "of_one_line", bound, at_most=True)
        for name, bound in _OF_ONE_LINE.items()
        if name in first_calls.COMMANDS
    ),
]
_FIRST_ON_CUDA = Target([first_calls.name_of("poisson")], "ms", 3000, at_most=True)

_OPENCL_CPU = [
    *_shares(lap2=0.85, sob2=0.75, lap3=0.75, grad3=0.75, sob2u8=0.75, sob3=0.45),
    Target(CORE, "Halide", 1),
    Target(["sob2"], "OpenCV", 6),
    Target(["lap2", "sob2u8"], "OpenCV", 2),
    Target(VOLUMES, "SimpleITK", 50),
    Target(VOLUMES, "SciPy", 50),
    *_COMPILED,
    Target(["call-64"], "of_bare", 2, at_most=True),
    *_EVERY_CPU,
    Target(["blur2-2"], "OpenCV", 2),
    Target(["blur2-10"], "OpenCV", 2.5),
    Target(["corr2-15"], "OpenCV", 1.3),
    Target(["blur3-2"], "DIPlib", 8),
    Target(GAUSSIAN, "SciPy", 20),
    Target(["poisson2-1024"], "ViennaCL", 25),
    Target(["poisson2-1024"], "SciPy", 1),
    Target(["pores-128"], "PyAMG", 8),
    *_iterations(PORES, _BALLS),
    Target(["hessian3"], "DIPlib", 25),
    Target(["structure3"], "structure-tensor", 15),
    Target(["frangi3"], "SimpleITK", 10),
    *_fusion(2.5, 1.4, 1.3, 1.5, 0.75),
    Target(["heat2"], "Devito", 3),
    *_FIRST_ON_CPU,
]

_HOST = [
    Target([*CORE, "lap3-u16", "sob2-u16", *GAUSSIAN], "opencl:cpu", 0.85),
    Target(["lap3-point"], "opencl:cpu", 0.4),
    Target(CORE, "Halide", 1),
    Target(VOLUMES, "SciPy", 20),
    Target(["sob2", "lap2"], "OpenCV", 1),
    Target(TENSORS, "opencl:cpu", 0.7),
    *_EVERY_CPU,
]

_GPU = [
    *_shares(grad3=0.93, lap2=0.93, lap3=0.90, sob2=0.90, sob2u8=0.80, sob3=0.75),
    Target(CORE, FASTEST, 1),
    Target(["sob2", "sob2u8"], "NPP", 2.5),
    Target(["sob3"], FASTEST, 5),
    *_COMPILED,
    Target("types", "share", 0.6),
    Target(["enqueue"], "of_bare", 1.5, at_most=True),
    Target(["lap3-pinned"], "of_slower_copy", 1.3, at_most=True),
    Target(["lap3-ordinary"], "speedup", 2),
    Target(GAUSSIAN, "CuPy", 4),
    Target(["poisson2-2048"], "CuPy", 100),
    Target(["pores-256"], "ms", 250, at_most=True),
    *_iterations((*PORES, "pores-256"), (*_BALLS, "disc-4096", "sphere-256")),
    _NARROW,
    _SKIPPING,
    *_fusion(4.5, 1.8, 1.5, 2, 0.85),
    _NO_LOSS,
]

# On CUDA, on an H100 or an H200.
_WIDE_MS = {
    "blur2-2": 0.25,
    "blur3-2": 0.9,
    "blur2-10": 1.0,
    "log3-2": 1.8,
    "log3-10": 8,
    "log3-30": 22,
    "sobel3-5": 1.3,
    "sobel3-7": 1.3,
    "corr2-11": 0.8,
    "corr2-15": 1.3,
    "corr2-31": 5,
    "corr3-7": 4,
    "hessian3": 3.5,
    "structure3": 7,
    "frangi3": 20,
    "heat2-512": 3,
}
_OPENCL_ALLOWANCE = 1.2


def _wide_on_gpu(device: str) -> list[Target]:
    on_cuda = not device.startswith("opencl")
    allowance = 1 if on_cuda else _OPENCL_ALLOWANCE
    times = [Target([name], "ms", ms * allowance, at_most=True) for name, ms in _WIDE_MS.items()]
    return times + [Target("wide", "first_ms", 2000, at_most=True)] * on_cuda


def targets_for(suite: str, device: str) -> list[Target]:
    """List the targets of a device."""
    if suite == "gpu":
        return _GPU + _wide_on_gpu(device) + [_FIRST_ON_CUDA] * device.startswith("cuda")
    return _HOST if device == "host" else _OPENCL_CPU
