"""`stencl poisson`."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres"])
def test_the_unit_square(stencl, method):
    np.save("f.npy", np.full((10, 10), -1, np.int8))
    result = stencl.json(f"poisson f.npy u.npy --spacing {1 / 11} --method {method}")
    assert result["converged"] is True
    assert result["residual"] <= 1e-8
    u = np.load("u.npy")
    assert u.dtype == np.float64
    assert_allclose([u.max(), u[0, 0]], [0.0721729038, 0.0110944113], atol=1e-8)


def test_the_mean_is_removed_and_reported(stencl):
    np.save("f.npy", np.array([3.0, 2, 1]))
    assert "mean of 2" in stencl("poisson f.npy u.npy --border clamp").stderr
    assert stencl.json("poisson f.npy u.npy --border clamp")["removed_mean"] == 2
    assert_allclose(np.load("u.npy"), [-1, 0, 1], atol=1e-7)


def test_other_axes_are_batches(stencl, noise):
    f = noise(9, 3, 11, 2)
    u = stencl.apply("poisson --axes 0,2 --border wrap,constant --border-value 5", f)
    wrapped = ndimage.correlate1d(u, [1, -2, 1], 0, mode="wrap")
    held = ndimage.correlate1d(u, [1, -2, 1], 2, mode="constant", cval=5)
    assert_allclose(wrapped + held, f, atol=1e-4)


def test_float32_and_tolerance(stencl, noise):
    np.save("f.npy", noise(30, 30))
    result = stencl.json("poisson f.npy u.npy --dtype float32 --tolerance 1e-2")
    assert 1e-6 < result["residual"] <= 1e-2
    assert np.load("u.npy").dtype == np.float32


def test_running_out_of_iterations_fails_but_keeps_the_iterate(stencl, noise):
    f = noise(30, 30)
    np.save("f.npy", f)
    result = stencl.json("poisson f.npy u.npy --preconditioner none --max-iterations 20", status=1)
    assert (result["converged"], result["iterations"]) == (False, 20)
    error = ndimage.laplace(np.load("u.npy"), mode="constant") - f
    assert_allclose(result["residual"], np.linalg.norm(error) / np.linalg.norm(f), rtol=1e-5)


def test_max_memory_covers_the_values_and_the_solver(stencl, noise):
    np.save("f.npy", noise(300, 300))
    assert "whole problem" in stencl("poisson f.npy u.npy --max-memory 1M", status=1).stderr
    assert "solver needs" in stencl("poisson f.npy u.npy --max-memory 8M", status=1).stderr
    assert os.listdir() == ["f.npy"]
    assert stencl.json("poisson f.npy u.npy --max-memory 32M")["converged"]


def test_nan_gives_valid_json_and_no_file(stencl):
    np.save("f.npy", np.array([1, np.nan, 1]))
    result = stencl.json("poisson f.npy u.npy", status=1)
    assert (result["stop"], result["residual"]) == ("not-finite", None)
    assert os.listdir() == ["f.npy"]
