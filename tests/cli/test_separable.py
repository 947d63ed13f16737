"""`stencl correlate --separable`."""

import os
from functools import reduce

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

ROW = np.array([1, -2, 0.5, 4])
PAIR = np.array([[1, 2, 3], [-1, 0, 5]])


@pytest.fixture
def volume(stencl, noise):
    for name, weights in {"row": ROW, "a,b": ROW, "pair": PAIR, "cube": noise(2, 2, 2)}.items():
        np.save(f"{name}.npy", weights)
    np.save("in.npy", noise(6, 7, 8, dtype=np.float64))
    return np.load("in.npy")


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("row.npy", [ROW] * 3),
        ("a,b.npy", [ROW] * 3),
        ("pair.npy --axes 0,2", [PAIR[0], [1], PAIR[1]]),
        ("row.npy,pair.npy", [ROW, *PAIR]),
    ],
)
def test_the_kernel_is_the_outer_product(stencl, volume, options, rows):
    stencl(f"correlate in.npy out.npy --border wrap --separable --kernel {options}")
    expected = ndimage.correlate(volume, reduce(np.multiply.outer, rows), mode="wrap")
    assert_allclose(np.load("out.npy"), expected, atol=1e-9)


@pytest.mark.usefixtures("volume")
@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("row.npy", 2, "--separable"),
        ("pair.npy --separable", 2, "2 rows"),
        ("pair.npy,pair.npy --separable", 2, "4 rows"),
        ("cube.npy --separable", 2, "cube.npy is 3D"),
        ("row.npy,row.npy,row.npy,row.npy --separable", 2, "at most 3"),
        ("row.npy, --separable", 2, "empty name"),
        ("row.npy,lost.npy --separable", 1, "lost.npy"),
    ],
)
def test_wrong_rows_are_named(stencl, options, status, words):
    assert words in stencl(f"correlate in.npy out.npy --kernel {options}", status=status).stderr
    assert not os.path.exists("out.npy")
