"""ViennaCL's matrix-free conjugate gradients, compiled here for this CPU."""

import ctypes
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from peers.poisson import TOLERANCE, Poisson
from peers.problems import Case, filling


def _build() -> ctypes.CDLL:
    flags = ["-std=c++14", "-O3", "-march=native", "-DNDEBUG", "-fopenmp", "-shared", "-fPIC", "-w"]
    source = Path(__file__).with_name("viennacl_cg.cpp")
    with tempfile.TemporaryDirectory() as folder:
        library = str(Path(folder) / "viennacl_cg.so")
        subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", library], check=True)
        return ctypes.CDLL(library)


_LIBRARY = _build()
VERSION = ".".join(map(str, (ctypes.c_int * 3).in_dll(_LIBRARY, "version")))


def cases(problem: Poisson) -> Iterator[Case]:
    """Yield the one way to do `problem`."""
    u = np.empty(problem.shape)
    arguments = (ctypes.c_long(len(u)), ctypes.c_double(TOLERANCE), ctypes.c_void_p(u.ctypes.data))
    yield filling(u, "matrix-free CG with OpenMP", lambda: _LIBRARY.solve(*arguments))
