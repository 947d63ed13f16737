"""Which peers there are, and what each is asked to do."""

from dataclasses import dataclass

VOLUMES = ("grad3", "lap3", "sob3")
IMAGES = ("sob2", "lap2", "sob2u8")
CORE = VOLUMES + IMAGES
GAUSSIAN = ("gauss-grad3", "gauss-lap3")
POISSON = ("poisson2-1024", "poisson2-2048")
GROUPS = {"core": CORE, "gaussian": GAUSSIAN, "poisson": POISSON}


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
            Peer("opencv", "OpenCV", IMAGES),
            Peer("simpleitk", "SimpleITK", VOLUMES),
            Peer("scipy", "SciPy", CORE + GAUSSIAN + POISSON[:1]),
            Peer("numpy", "NumPy", ("grad3",)),
            Peer("viennacl", "ViennaCL", POISSON[:1]),
        ),
    ),
    "gpu": Suite(
        ("cuda", "opencl:gpu"),
        (
            Peer("npp", "NPP", IMAGES, compiles=True),
            Peer("torch", "torch.compile", CORE, compiles=True, caches=True),
            Peer("jax", "jax.jit", CORE, compiles=True),
            Peer("cupy", "CuPy", CORE + GAUSSIAN + POISSON[1:], compiles=True, caches=True),
            Peer("scipy", "SciPy", POISSON),
        ),
    ),
}
