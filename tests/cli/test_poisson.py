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


@pytest.mark.parametrize(("size", "status"), [(5000, 0), (100_000, 1)])
def test_float32_says_when_it_will_not_do(stencl, size, status):
    np.save("f.npy", np.full(size, -1))
    assert "use float64" in stencl("poisson f.npy u.npy --dtype float32", status=status).stderr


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


def test_two_materials_between_fixed_ends(stencl):
    np.save("k.npy", np.array([1, 1, 3, 3], np.uint8))
    np.save("ends.npy", np.array([True, False, False, True]))
    np.array([0, 0, 0, 1], np.float32).tofile("v.raw")
    np.zeros(4, np.float32).tofile("f.raw")
    stencl(
        "poisson f.raw u.npy --raw 4:float32 --conductivity k.npy --fixed ends.npy --values v.raw"
    )
    assert_allclose(np.load("u.npy"), [0, 0.5, 5 / 6, 1], atol=1e-8)


def test_channels_share_a_mask_and_numbers_stand_for_files(stencl, noise):
    f, mask = noise(9, 11, 3), noise(9, 11) < 50
    np.save("f.npy", f)
    np.save("mask.npy", mask)
    stencl("poisson f.npy u.npy --axis-names yxc --fixed mask.npy --values -4 --absorption 0.5")
    u = np.load("u.npy")
    assert (u[mask] == -4).all()
    left = ndimage.laplace(u, mode="constant", axes=(0, 1)) - 0.5 * u
    assert_allclose(left[~mask], f[~mask], atol=1e-4)


def test_closed_rooms_are_counted(stencl):
    np.save("f.npy", np.array([3.0, 2, 1, np.nan, 5]))
    np.save("k.npy", np.array([1, 1, 1, 0, 1]))
    line = "poisson f.npy u.npy --conductivity k.npy --border clamp"
    assert stencl.json(line)["floating_regions"] == 2
    assert_allclose(np.load("u.npy"), [-1, 0, 1, 0, 0], atol=1e-7)
    assert "no effect" in stencl(f"{line} --border-value 2").stderr
    assert "no effect" not in stencl("poisson k.npy u.npy --border-value 2").stderr


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--conductivity bad.npy", 2, "conductivity[1] is -1"),
        ("--absorption -1", 2, "absorption is -1"),
        ("--fixed long.npy", 1, "--fixed long.npy has the shape 4, but f.npy needs 3"),
        ("--absorption missing.npy", 1, "missing.npy"),
        ("--values 0", 2, "--fixed"),
        ("--border neumann", 2, "neumann is clamp"),
    ],
)
def test_a_bad_domain_is_refused_by_name(stencl, options, status, message):
    for name, values in (("f", [1, 2, 3]), ("bad", [1, -1, 1]), ("long", [0] * 4)):
        np.save(name, values)
    assert message in stencl(f"poisson f.npy u.npy {options}", status=status).stderr
    assert not os.path.exists("u.npy")


def test_help_lists_only_what_it_takes(stencl):
    text = stencl("poisson --help").stdout
    assert "Neumann" in text
    assert not any(word in text for word in ("uint8", "symmetric", "reflect101", "extrapolate"))
