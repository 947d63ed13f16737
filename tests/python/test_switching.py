"""Each row of docs/switching.md, against the library that it names."""

import cv2
import numpy as np
import pytest
import SimpleITK
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import stencl

SPACING = (2.5, 0.7, 1.25)


@pytest.fixture(params=["host", "opencl"])
def device(request):
    return request.param


def test_numpy_gradient(noise, device):
    volume = noise(5, 6, 7, dtype=np.float64)
    ours = stencl.gradient(volume, spacing=SPACING, border="extrapolate", device=device)
    assert_allclose(ours, np.gradient(volume, *SPACING), atol=1e-12)
    row = volume[0, 0]
    assert_allclose(stencl.gradient(row, border="extrapolate")[0], np.gradient(row), atol=1e-12)


def test_forward_gradient_and_its_divergence(noise):
    u, p = noise(5, 6, 7, dtype=np.float64), noise(3, 5, 6, 7, dtype=np.float64)
    gradient, divergence = np.empty_like(p), np.zeros_like(u)
    for axis, h in enumerate(SPACING):
        gradient[axis] = np.diff(u, axis=axis, append=u.take([-1], axis)) / h
        divergence += np.diff(np.delete(p[axis], -1, axis), axis=axis, prepend=0, append=0) / h
    assert_allclose(stencl.gradient(u, scheme="forward", spacing=SPACING), gradient, atol=1e-12)
    assert_allclose(stencl.divergence(p, scheme="forward", spacing=SPACING), divergence, atol=1e-12)


def test_itk(noise):
    image = SimpleITK.GetImageFromArray(noise(5, 6, 7, dtype=np.float64))
    image.SetSpacing(SPACING)
    volume, spacing = SimpleITK.GetArrayViewFromImage(image), image.GetSpacing()[::-1]
    for ours, theirs in [
        (stencl.gradient(volume, spacing=spacing, layout="interleaved")[..., ::-1], "Gradient"),
        (stencl.gradient(volume, spacing=spacing, result="magnitude"), "GradientMagnitude"),
        (stencl.laplacian(volume, spacing=spacing), "Laplacian"),
    ]:
        expected = SimpleITK.GetArrayFromImage(getattr(SimpleITK, theirs)(image))
        assert_allclose(ours, expected, atol=1e-4, err_msg=theirs)


@pytest.mark.parametrize("shape", [(9, 11), (5, 6, 7)])
def test_scipy(noise, shape):
    array = noise(*shape, dtype=np.float64)
    for axis in range(array.ndim):
        ours = stencl.sobel(array, result=f"component{axis}", unnormalized=True, border="symmetric")
        assert_allclose(ours, ndimage.sobel(array, axis), atol=1e-11)
    ours = stencl.sobel(
        array, result="components", weights="prewitt", unnormalized=True, border="symmetric"
    )
    assert_allclose(ours, [ndimage.prewitt(array, axis) for axis in range(array.ndim)], atol=1e-11)
    ours = stencl.laplacian(array, border="symmetric")
    assert_allclose(ours, ndimage.laplace(array), atol=1e-11)


def test_gaussian_blurs(noise):
    image = noise(40, 41, dtype=np.float64)
    ours = stencl.gaussian(image, (2, 0.7), border="symmetric")
    assert_allclose(ours, ndimage.gaussian_filter(image, (2, 0.7)), atol=1e-11)
    ours = stencl.gaussian(image, 2, border="reflect101")
    assert_allclose(ours, cv2.GaussianBlur(image, (0, 0), 2), atol=1e-11)


def test_scipy_gaussians_are_close(noise):
    array = noise(40, 41, dtype=np.float64)
    ours = stencl.gradient(array, sigma=2, result="magnitude", border="symmetric")
    assert_allclose(ours, ndimage.gaussian_gradient_magnitude(array, 2), atol=0.01)
    ours = stencl.laplacian(array, sigma=2, border="symmetric")
    assert_allclose(ours, ndimage.gaussian_laplace(array, 2), atol=0.03)
    ours = stencl.gaussian(array, 2, order=(1, 2), border="symmetric")
    assert_allclose(ours, ndimage.gaussian_filter(array, 2, order=(1, 2)), atol=0.01)


@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        ({"size": 3}, lambda *given: cv2.Sobel(*given, ksize=3)),
        ({"size": 5}, lambda *given: cv2.Sobel(*given, ksize=5)),
        ({"size": 7}, lambda *given: cv2.Sobel(*given, ksize=7)),
        ({"weights": "scharr"}, cv2.Scharr),
    ],
)
def test_opencv_sobel_and_scharr(noise, options, theirs):
    image = noise(17, 23, dtype=np.uint8) * 2
    dy, dx = stencl.sobel(
        image, result="components", unnormalized=True, border="reflect101", dtype="int16", **options
    )
    assert_array_equal(dx, theirs(image, cv2.CV_16S, 1, 0), strict=True)
    assert_array_equal(dy, theirs(image, cv2.CV_16S, 0, 1), strict=True)


def test_opencv_laplacian_of_colour(noise, device):
    image = noise(17, 23, 3, dtype=np.uint8)
    ours = stencl.laplacian(image, axes=(0, 1), border="reflect101", device=device)
    assert_array_equal(ours, cv2.Laplacian(image, cv2.CV_32F, ksize=1), strict=True)


def test_edge_map(noise):
    image = noise(30, 31, dtype=np.float64) / 16
    magnitude = np.hypot(*(ndimage.sobel(image, axis, mode="nearest") for axis in (0, 1))) / 8
    expected = np.where(magnitude <= 0.5, 0, np.minimum(magnitude, 1))
    assert {0, 1} < set(expected.flat)
    assert_allclose(stencl.sobel(image, max=1, threshold=0.5), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("border", "pad", "mode", "opencv"),
    [
        ("clamp", {"mode": "edge"}, "nearest", cv2.BORDER_REPLICATE),
        ("constant", {"mode": "constant"}, "constant", cv2.BORDER_CONSTANT),
        ("wrap", {"mode": "wrap"}, "wrap", cv2.BORDER_WRAP),
        ("symmetric", {"mode": "symmetric"}, "reflect", cv2.BORDER_REFLECT),
        ("reflect101", {"mode": "reflect"}, "mirror", cv2.BORDER_REFLECT_101),
        ("extrapolate", {"mode": "reflect", "reflect_type": "odd"}, None, None),
    ],
)
def test_borders_and_correlate(noise, border, pad, mode, opencv):
    image, kernel = noise(6, 7, dtype=np.float64), noise(5, 4, dtype=np.float64)
    ours = stencl.correlate(image, kernel, border=border)
    padded = np.pad(image, 2, **pad)
    assert_allclose(ours, ndimage.correlate(padded, kernel)[2:-2, 2:-2])
    if mode:
        assert_allclose(ours, ndimage.correlate(image, kernel, mode=mode))
        assert_array_equal(padded, cv2.copyMakeBorder(image, 2, 2, 2, 2, opencv))
