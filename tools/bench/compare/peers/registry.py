"""Which peers there are, and what each is asked to do."""

from dataclasses import dataclass

VOLUMES = ("grad3", "lap3", "sob3")
IMAGES = ("sob2", "lap2", "sob2u8")
CORE = VOLUMES + IMAGES
GAUSSIAN = ("gauss-grad3", "gauss-lap3")
POISSON = ("poisson2-1024", "poisson2-2048")
PERIODIC = ("periodic2-2048", "periodic3-256")
PORES = ("pores-64", "pores-128")
BLURS = ("blur2-2", "blur3-2", "blur2-10")
LOGS = ("log3-2", "log3-10", "log3-30")
CORRELATES = ("corr2-11", "corr2-15", "corr2-31", "corr3-7")
WIDE = (*BLURS, *LOGS, "sobel3-5", "sobel3-7", *CORRELATES)
NARROW = tuple(
    f"{shape}-{kind}" for kind in ("sobel", "laplacian", "blur") for shape in ("square", "narrow")
)
SIGMAS = tuple(f"sigma-{s}" for s in (0.5, 1, 1.5, 2, 3, 4, 6, 10, 16, 30, 60, 125, 250, 500, 1000))
KERNELS = tuple(f"kernel-{size}" for size in (3, 5, 7, 9, 11, 13, 15, 21, 31, 45, 63))
ALL_WIDE = WIDE + NARROW + SIGMAS + KERNELS
WIDE_IMAGES = ("blur2-2", "blur2-10", *CORRELATES[:3], *NARROW, *SIGMAS, *KERNELS)
TENSORS = ("hessian3", "structure3", "frangi3")
FUSED = (
    "heat2",
    "heat3",
    "blur-sobel",
    "gray-scott",
    "total-variation",
    "heat2-512",
    "sum-squares",
)
GROUPS = {
    "fused": FUSED,
    "tensor": TENSORS,
    "core": CORE,
    "gaussian": GAUSSIAN,
    "poisson": POISSON + PERIODIC,
    "domain": PORES,
    "wide": WIDE,
    "narrow": NARROW,
    "sigma": SIGMAS,
    "kernel": KERNELS,
}


@dataclass(frozen=True)
class Peer:
    """A library, whose code is in the module `peers.NAME`."""

    name: str
    title: str
    workloads: tuple[str, ...]
    compiles: bool = False  # so its first run never counts
    caches: bool = False  # what it compiles, on disk


@dataclass(frozen=True)
class Suite:
    """The devices that stencl runs on, and the peers for that kind of hardware."""

    devices: tuple[str, ...]
    peers: tuple[Peer, ...]


SUITES = {
    "cpu": Suite(
        ("opencl:cpu", "host"),
        (
            Peer("halide", "Halide", CORE, compiles=True),
            Peer("devito", "Devito", FUSED[:2], compiles=True),
            Peer("opencv", "OpenCV", IMAGES + WIDE_IMAGES),
            Peer(
                "simpleitk",
                "SimpleITK",
                (*VOLUMES, *BLURS, *LOGS, *CORRELATES, *SIGMAS, *KERNELS, "frangi3"),
            ),
            Peer("diplib", "DIPlib", BLURS + LOGS + CORRELATES + SIGMAS + KERNELS + TENSORS[:2]),
            Peer("structure_tensor", "structure-tensor", ("structure3",)),
            Peer("scipy", "SciPy", CORE + GAUSSIAN + POISSON[:1] + ALL_WIDE),
            Peer("numpy", "NumPy", ("grad3",)),
            Peer("viennacl", "ViennaCL", POISSON[:1]),
            Peer("pyamg", "PyAMG", PORES),
        ),
    ),
    "gpu": Suite(
        ("cuda", "opencl:gpu"),
        (
            Peer("npp", "NPP", IMAGES, compiles=True),
            Peer("torch", "torch.compile", CORE + FUSED, compiles=True, caches=True),
            Peer("jax", "jax.jit", CORE + FUSED, compiles=True),
            Peer(
                "cupy",
                "CuPy",
                CORE + GAUSSIAN + POISSON[1:] + PERIODIC + ALL_WIDE + TENSORS[:1],
                compiles=True,
                caches=True,
            ),
            Peer("scipy", "SciPy", POISSON),
        ),
    ),
}
