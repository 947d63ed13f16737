import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
def test_ten_by_ten(method):
    u, info = stencl.poisson(np.full((10, 10), -1, np.float32), spacing=1 / 11, method=method)
    assert u.dtype == np.float64
    assert_allclose([u.max(), u[0, 0]], [0.0721729038, 0.0110944113], atol=1e-9)
    assert (info.converged, info.stop, info.tolerance) == (True, "converged", 1e-8)


def test_the_mean_is_removed_and_reported():
    u, info = stencl.poisson([3, 2, 1], border="clamp")
    assert_allclose(u, [-1, 0, 1], atol=1e-8)
    assert info.removed_mean == pytest.approx(2)


def test_the_residual_is_the_true_one(noise):
    f = noise(9, 10, 11, dtype=">f8").T
    options = {"border": ("wrap", "constant", "clamp"), "spacing": (1, 2, 0.5)}
    u, info = stencl.poisson(f, tolerance=1e-4, **options)
    residual = np.linalg.norm(f - stencl.laplacian(u, **options)) / np.linalg.norm(f)
    assert 1e-8 < info.residual == pytest.approx(residual, rel=1e-6)


def test_border_value_and_float32():
    u, _ = stencl.poisson(np.zeros((8, 9)), border_value=5, dtype=np.float32)
    assert u.dtype == np.float32
    assert_allclose(u, 5, rtol=1e-4)


def test_guess_and_out(noise):
    f = noise(20, 21, dtype=np.float64)
    expected, _ = stencl.poisson(f)
    assert stencl.poisson(f, guess=expected)[1].iterations == 0
    for out in (np.zeros(f.shape, ">f8"), f):
        assert stencl.poisson(f, out=out)[0] is out
        assert_array_equal(out, expected)


def test_a_failure_carries_the_last_iterate(noise):
    f = noise(40, 41)
    with pytest.raises(stencl.NotConvergedError, match="3 iterations") as caught:
        stencl.poisson(f, method="gmres", restart=2, preconditioner="none", max_iterations=3)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.info.stop, error.info.iterations) == ("max-iterations", 3)
    left = np.linalg.norm(f - stencl.laplacian(error.u, border="constant")) / np.linalg.norm(f)
    assert error.info.residual == pytest.approx(left, rel=1e-5)


def test_nan_leaves_out_untouched():
    out = np.full(3, 7, ">f8")
    with pytest.raises(stencl.NotConvergedError) as caught:
        stencl.poisson([1, np.nan, 1], out=out)
    assert (caught.value.info.stop, caught.value.u) == ("not-finite", None)
    assert_array_equal(out, 7)


def test_progress_can_stop_or_fail_a_solve(noise):
    f, seen = noise(40, 41), []

    def watch(iterations, residual):
        seen.append((iterations, residual, stencl.laplacian([0, 1, 0])[1]))
        if iterations == 2:
            raise StopIteration
        return True

    u, info = stencl.poisson(f, progress=watch)
    assert (info.converged, info.stop, u.shape) == (False, "cancelled", f.shape)
    assert [row[0] for row in seen] == [1, 2]
    assert seen[1][1:] == (pytest.approx(info.residual, rel=1e-3), -2)
    with pytest.raises(ZeroDivisionError):
        stencl.poisson(f, progress=lambda *_: 1 / 0)


@pytest.mark.parametrize(
    ("f", "options", "error", "message"),
    [
        (np.ones((2,) * 4), {}, ValueError, "3"),
        (np.ones(4), {"border": "symmetric"}, ValueError, "border"),
        (np.ones(4), {"method": "lu"}, ValueError, "cg, bicgstab, gmres"),
        (np.ones(4), {"tolerance": 0}, ValueError, "positive"),
        (np.ones(4), {"max_iterations": 0}, ValueError, "positive"),
        (np.ones(4), {"guess": np.ones(5)}, ValueError, "guess"),
        (np.ones(4), {"dtype": np.int16}, ValueError, "float"),
        (np.ones(4), {"progress": True}, TypeError, "callable"),
        (da.ones(4), {}, TypeError, "Dask"),
        (np.ones(10**6), {"method": "gmres", "restart": 10**9}, ValueError, "restart"),
    ],
)
def test_refused(f, options, error, message):
    with pytest.raises(error, match=message):
        stencl.poisson(f, **options)


def test_a_problem_too_large_says_what_it_needs():
    def vast(row):
        return np.lib.stride_tricks.as_strided(row, (10**4,) * 3, (0, 0, 8))

    with pytest.raises(MemoryError, match="TiB"):
        stencl.poisson(vast(np.ones(10**4)), out=vast(np.ones(10**4)))
