"""Files that stencl 0.1.0 wrote keep their values and their geometry.

Those in written_by_0.1 are never made again: `convert` wrote them from the squares below, and
`gradient` wrote its own from turned.nrrd.
"""

from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(__file__).with_name("written_by_0.1")
SPACING = [2.5, 1.5, 0.5]
ORIGIN = [-10.5, 20, 3.25]
TURNED = [[0, 0, -1], [-0.8, 0.6, 0], [0.6, 0.8, 0]]
SHEARED = [[0, 0.6, 0.8], [0, 1, 0], [1, 0, 0]]


def squares(shape, dtype):
    return (np.arange(np.prod(shape)) ** 2 % 251).astype(dtype).reshape(shape)


def released(name):
    return str(FOLDER / name)


def assert_placed(files, name, directions, unit="mm"):
    info = files.info(released(name))
    assert info["unit"] == unit
    np.testing.assert_allclose(info["spacing"], SPACING, rtol=1e-6)
    np.testing.assert_allclose(info["origin"], ORIGIN, rtol=1e-6)
    np.testing.assert_allclose(info["directions"], directions, atol=1e-6)


@pytest.mark.parametrize("extension", ["nrrd", "nhdr", "mha", "mhd", "nii", "nii.gz"])
def test_a_turned_volume(files, extension):
    files.check(released(f"turned.{extension}"), squares((2, 3, 4), "i2"))
    assert_placed(files, f"turned.{extension}", TURNED)


@pytest.mark.parametrize("extension", ["nrrd", "mha", "nii"])
def test_a_sheared_volume(files, extension):
    files.check(released(f"sheared.{extension}"), squares((2, 3, 4), "f8"))
    assert_placed(files, f"sheared.{extension}", SHEARED)


def test_bare_arrays(files):
    files.check(released("turned.npy"), squares((2, 3, 4), "i2"), spacing=[1, 1, 1])
    files.convert(released("turned.raw"), "out.npy", "--raw", "2x3x4:int16:le")
    np.testing.assert_array_equal(np.load("out.npy"), squares((2, 3, 4), "i2"))


def test_tiff_stacks(files):
    for name in ("aligned.tif", "aligned.ome.tif", "aligned.btf"):
        files.check(released(name), squares((2, 3, 4), "u2"), spacing=SPACING, unit="um")
    assert_placed(files, "aligned.tif", np.eye(3)[::-1], "um")


@pytest.mark.parametrize("extension", ["nrrd", "mha", "nii", "tif", "ome.tif"])
def test_time_and_channels(files, extension):
    described = {"spacing": [40, *SPACING], "unit": "um", "time_axes": 1, "channels": 2}
    described["time_unit"] = "" if extension == "mha" else "ms"
    files.check(released(f"timed.{extension}"), squares((2, 2, 3, 4, 2), "f4"), **described)


def test_pictures(files):
    files.check(released("grey.png"), squares((3, 4), "u1"))
    for extension in ("png", "tif", "nrrd", "mha", "nii"):
        files.check(released(f"rgb.{extension}"), squares((3, 4, 3), "u1"), rgb=True, alpha=False)
    for extension in ("png", "tif"):
        files.check(released(f"rgba.{extension}"), squares((3, 4, 4), "u2"), rgb=True, alpha=True)


@pytest.mark.parametrize("extension", ["nrrd", "mha", "nii", "nii.gz", "npy", "tif"])
def test_a_gradient(files, extension):
    padded = np.pad(squares((2, 3, 4), "f8"), 1, "edge")
    expected = np.array(np.gradient(padded, *SPACING))[:, 1:-1, 1:-1, 1:-1]
    files.convert(released(f"gradient.{extension}"), "out.npy", "--components", "3")
    np.testing.assert_allclose(np.load("out.npy"), expected, rtol=1e-6)
    if extension not in ("npy", "tif"):
        assert_placed(files, f"gradient.{extension}", TURNED)
