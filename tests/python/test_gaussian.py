"""`stencl.gaussian`, and spacing that runs backwards."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import stencl


def test_sigma_is_in_units_of_spacing_and_other_axes_are_batches(noise):
    photo = noise(20, 21, 3, dtype=np.uint8)
    expected = ndimage.gaussian_filter(photo.astype(float), (1.5, 6, 0), mode="nearest")
    ours = stencl.gaussian(photo, sigma=3, spacing=(2, -0.5), axes=(0, 1))
    assert ours.dtype == np.float32
    assert_allclose(ours, expected, rtol=1e-5)


def test_a_sigma_of_zero_leaves_the_axis_alone(noise):
    image = noise(9, 10)
    assert_array_equal(stencl.gaussian(image, 0), image, strict=True)
    assert_array_equal(stencl.gaussian(image, (0, 2)), stencl.gaussian(image, 2, axes=1))


@pytest.mark.parametrize(
    ("order", "derivative"), [((2, 0), 6), (1, 5), (np.array([0, 2]), -2), (2, 0)]
)
def test_each_order_is_a_true_derivative(order, derivative):
    y, x = np.meshgrid(np.arange(21) * -2.0, np.arange(31) * 0.5, indexing="ij")
    ours = stencl.gaussian(3 * y**2 + 5 * x * y - x**2, 1.5, order=order, spacing=(-2, 0.5))
    assert_allclose(ours[3:-3, 12:-12], derivative, atol=1e-10)


def test_the_weights_are_those_of_gradient(noise):
    image = noise(20, 21, dtype=np.float64)
    ours = [stencl.gaussian(image, 1.3, order=order) for order in ((1, 0), (0, 1))]
    assert_allclose(ours, stencl.gradient(image, sigma=1.3), atol=1e-12)


def test_a_negative_spacing_turns_odd_derivatives(noise):
    image = noise(9, 10)
    for options in ({}, {"sigma": 1.2}, {"scheme": "forward"}):
        dy, dx = stencl.gradient(image, spacing=(2, 3), **options)
        assert_array_equal(stencl.gradient(image, spacing=(-2, 3), **options), [-dy, dx])
    assert_array_equal(stencl.laplacian(image, spacing=-2), stencl.laplacian(image, spacing=2))
    with pytest.raises(ValueError, match="positive"):
        stencl.poisson(image, spacing=-1)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"order": 3}, ValueError, "order is 3 on axis 0"),
        ({"order": (0, -1)}, ValueError, "order is -1 on axis 1"),
        ({"order": 2**32}, ValueError, "out of range"),
        ({"order": 0.5}, TypeError, "order must be an integer"),
        ({"order": (0, 1, 0)}, ValueError, "order has 3 values"),
        ({"sigma": -1}, ValueError, "sigma is -1"),
        ({"sigma": None}, TypeError, "sigma must be a number"),
    ],
)
def test_a_wrong_keyword_is_named(noise, options, error, words):
    with pytest.raises(error, match=words):
        stencl.gaussian(noise(4, 5), **{"sigma": 1, **options})
