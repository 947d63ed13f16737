"""`stencl gaussian`, its pictures, and spacing that runs backwards."""

import os
import re

import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage


def printed_range(done):
    return [float(end) for end in re.search(r"range (\S+),(\S+)", done.stderr).groups()]


def test_a_blur_takes_the_spacing_of_the_file(stencl, noise):
    volume = noise(30, 40, 50)
    image = sitk.GetImageFromArray(volume)
    image.SetSpacing((0.5, 1, 2))
    sitk.WriteImage(image, "in.mha")
    stencl("gaussian in.mha out.npy --sigma 2,0,1.5 --max-memory 512K")
    expected = ndimage.gaussian_filter(volume, (1, 0, 3), mode="nearest")
    assert_allclose(np.load("out.npy"), expected, rtol=1e-5)


@pytest.mark.parametrize(("order", "derivative"), [("2,0", 6), ("1", 5), ("0,2", -2)])
def test_orders(stencl, order, derivative):
    y, x = np.indices((15, 16), float)
    result = stencl.apply("gaussian", 3 * y**2 + 5 * x * y - x**2, f"--sigma 1 --order {order}")
    assert_allclose(result[4:-4, 4:-4], derivative)


def test_a_negative_spacing_turns_the_derivative_and_not_the_file(stencl, noise):
    dy, dx = stencl.apply("gradient", noise(6, 7), "--spacing 2,3")
    stencl("gradient in.npy out.npy --spacing -2,3")
    assert_array_equal(np.load("out.npy"), [-dy, dx])
    stencl("gaussian in.npy out.nrrd --sigma 0 --order 1,0 --spacing -2,3 --preview out.png")
    image = sitk.ReadImage("out.nrrd")
    assert image.GetSpacing() == (3, 2)
    assert_array_equal(sitk.GetArrayFromImage(image), -dy)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
def test_a_blurred_png_keeps_its_levels(stencl, noise, dtype):
    image = noise(20, 30, dtype=dtype) // 2
    Image.fromarray(image).save("in.png")
    stencl("gaussian in.png out.png --sigma 1.5")
    expected = ndimage.gaussian_filter(image.astype(float), 1.5, mode="nearest")
    assert_allclose(np.asarray(Image.open("out.png")), expected, atol=0.501)


def test_a_blur_is_no_signed_picture_but_its_derivative_is(stencl, noise):
    image = noise(20, 30)
    result = stencl.apply("gaussian", image, "--sigma 1")
    assert_allclose(printed_range(stencl("gaussian in.npy a.png --sigma 1")), [0, result.max()])
    low, high = printed_range(stencl("gaussian in.npy a.png --sigma 1 --order 0,1"))
    assert low == -high

    image[:, :15] = -1000
    result = stencl.apply("gaussian", image, "--sigma 1")
    for outputs in ("a.png", "a.npy --preview a.png"):
        done = stencl(f"gaussian in.npy {outputs} --sigma 1")
        assert_allclose(printed_range(done), [result.min(), result.max()], rtol=1e-5)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("gaussian in.npy out.npy", "--sigma"),
        ("gaussian in.npy out.npy --sigma 1 --order 3", "0, 1 or 2"),
        ("gaussian in.npy out.npy --sigma 1 --order 0.5", "--order"),
        ("gaussian in.npy out.npy --sigma 1 --order 0,1,0", "--order has 3 values"),
        ("gradient in.npy out.npy --sigma 1 --order 1", "--order"),
        ("poisson in.npy out.npy --spacing 1,-1", "--spacing"),
        ("convert in.npy out.nrrd --spacing -1", "--spacing"),
        ("phantom out.nrrd --spacing -1", "--spacing"),
    ],
)
def test_wrong_usage(stencl, noise, line, named):
    np.save("in.npy", noise(6, 7))
    assert named in stencl(line, status=2).stderr
    assert os.listdir() == ["in.npy"]
