"""Every keyword reaches the library, and a wrong one is named."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import stencl


def test_small_cases():
    rows = np.tile(np.array([0, 0, 255, 255, 0, 0], np.uint8), (3, 1))
    along_x = stencl.sobel(rows, unnormalized=True, result="component1")
    assert_array_equal(along_x[1], [0, 1020, 1020, -1020, -1020, 0])
    assert_array_equal(stencl.laplacian(np.full((3, 4), 7), scale=10, offset=128), 128)
    assert_array_equal(stencl.gradient([1, 2, 4], scheme="forward"), [[1, 2, 0]])
    assert_array_equal(stencl.gradient([1, 2, 4], scheme="backward"), [[0, 1, 2]])
    assert_array_equal(stencl.divergence([[1, 2, 3]], scheme="forward"), [1, 1, -2])
    assert_array_equal(stencl.laplacian([0, 0], border="constant", border_value=3), [3, 3])


def test_accuracy():
    x = np.arange(12.0)
    assert_allclose(stencl.gradient(x**4, accuracy=4)[0, 2:-2], 4 * x[2:-2] ** 3)
    assert_allclose(stencl.laplacian(x**4, accuracy=4)[2:-2], 12 * x[2:-2] ** 2)


def test_an_option_for_each_axis(noise):
    image = noise(9, 10, dtype=np.float64)
    ours = stencl.laplacian(image, border=["wrap", "clamp"], spacing=np.array([2, 0.5]))
    along_y = ndimage.correlate1d(image, [1, -2, 1], 0, mode="wrap")
    along_x = ndimage.correlate1d(image, [1, -2, 1], 1, mode="nearest")
    assert_allclose(ours, along_y / 4 + along_x * 4, atol=1e-11)
    assert_array_equal(stencl.laplacian(image, spacing=np.float32(2)), stencl.laplacian(image) / 4)
    ours = stencl.gradient(image, sigma=(0, 1.5), result="component1")
    assert_allclose(ours, stencl.gradient(image, sigma=1.5, axes=1)[0], atol=1e-11)


def test_a_changed_list_is_read_again(noise):
    image, spacing, kernel = noise(5, 6), [1, 1], np.ones((1, 1))
    first = stencl.gradient(image, spacing=spacing), stencl.correlate(image, kernel)
    spacing[:] = 2, 2
    kernel *= 2
    assert_array_equal(stencl.gradient(image, spacing=spacing), first[0] / 2)
    assert_array_equal(stencl.correlate(image, kernel), first[1] * 2)


def test_other_axes_are_batches(noise):
    array = noise(2, 5, 3, 6)
    ours = stencl.gradient(array, axes=(1, -1))
    assert_array_equal(ours[:, 1, :, 2], stencl.gradient(array[1, :, 2]))
    ours = stencl.divergence(ours, axes=(1, 3))
    assert_array_equal(ours[1, :, 2], stencl.divergence(stencl.gradient(array[1, :, 2])))


def test_several_results_come_in_the_order_asked(noise):
    image = noise(7, 8)
    out = np.empty((7, 8))
    names = ("angle", "component1", "components", "magnitude")
    angle, dx, both, magnitude = stencl.sobel(
        image, result=names, norm="l1", dtype=float, out=(None, None, None, out)
    )
    assert magnitude is out
    assert_array_equal(dx, both[1])
    assert_allclose(angle, np.arctan2(*both), atol=1e-12)
    assert_allclose(magnitude, np.abs(both).sum(axis=0))
    assert type(stencl.sobel(image, result=["angle"])) is tuple


@pytest.mark.parametrize("layout", ["planar", "interleaved"])
def test_divergence_is_minus_the_adjoint(noise, layout):
    u = noise(5, 6, 7, dtype=np.float64)
    options = {"layout": layout, "border": ("wrap", "clamp", "constant"), "accuracy": 4}
    gradient = stencl.gradient(u, **options)
    assert gradient.shape == ((3, 5, 6, 7) if layout == "planar" else (5, 6, 7, 3))
    p = noise(*gradient.shape, dtype=np.float64)
    assert_allclose(np.vdot(gradient, p), -np.vdot(u, stencl.divergence(p, **options)))


def test_separable_kernel(noise):
    volume, rows = noise(5, 6, 7, dtype=np.float64), ([1, 2, 4, 8], np.array([3, 0, -1], ">i2"))
    ours = stencl.correlate(volume, rows, separable=True, axes=(0, 2))
    assert_allclose(ours, ndimage.correlate(volume, np.outer(*rows)[:, None], mode="nearest"))


def test_more_operators_than_are_kept():
    for scale in [*range(1, 600), 1]:
        assert stencl.gradient([0, 1, 2], scale=scale)[0, 1] == scale


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"border": "reflect"}, ValueError, "symmetric .* reflect101"),
        ({"border": "edge"}, ValueError, "not one of clamp, constant"),
        ({"border": ("wrap",) * 3}, ValueError, "border has 3 values for 2"),
        ({"border": 3}, TypeError, "border must be a string"),
        ({"border_value": 1}, ValueError, "no axis has the border constant"),
        ({"spacing": (1, 0)}, ValueError, "spacing is 0 on axis 1"),
        ({"spacing": np.nan}, ValueError, "finite and not 0"),
        ({"spacing": "1"}, TypeError, "spacing must be a number"),
        ({"spacing": ()}, ValueError, "spacing has 0 values"),
        ({"sigma": -1}, ValueError, "sigma is -1"),
        ({"axes": 2}, ValueError, "axes has 2"),
        ({"axes": (1, 0)}, ValueError, "increasing order"),
        ({"axes": (1, -1)}, ValueError, "increasing order"),
        ({"axes": ()}, ValueError, "one or more"),
        ({"axes": 0.5}, TypeError, "must be an integer"),
        ({"accuracy": 3}, ValueError, "2, 4, 6 or 8"),
        ({"accuracy": 0}, ValueError, "positive"),
        ({"accuracy": 2**40}, ValueError, "out of range"),
        ({"result": "component2"}, ValueError, "component"),
        ({"result": ("angle", "angle")}, ValueError, "none twice"),
        ({"result": ()}, ValueError, "at least one"),
        ({"scale": 1j}, TypeError, "scale must be a number"),
        ({"dtype": bool}, TypeError, "cannot have the type"),
        ({"device": 0}, TypeError, "device must be a selector"),
        ({"device": "tpu"}, ValueError, "not valid"),
        ({"device": "opencl:name=no such thing"}, stencl.DeviceError, "host is"),
    ],
)
def test_refused_option(noise, options, error, message):
    with pytest.raises(error, match=message):
        stencl.gradient(noise(4, 5), **options)


@pytest.mark.parametrize(
    ("kernel", "separable", "error", "message"),
    [
        ([1, 2, 1], False, ValueError, "kernel has 1 axes"),
        ([[np.inf]], False, ValueError, "finite"),
        ([[]], False, ValueError, "weights"),
        ([[1j]], False, TypeError, "complex"),
        ([[1, 2, 1]], True, ValueError, "1 rows for 2"),
        ([1, 2], True, ValueError, "sequence of rows"),
    ],
)
def test_refused_kernel(noise, kernel, separable, error, message):
    with pytest.raises(error, match=message):
        stencl.correlate(noise(4, 5), kernel, separable=separable)


def test_devices(noise, monkeypatch):
    found = stencl.devices()
    assert found[-1].selector == found[-1].backend == "host"
    assert "opencl" in {device.backend for device in found}
    assert pickle.loads(pickle.dumps(found)) == found

    image = noise(4, 5)
    expected = stencl.sobel(image)
    monkeypatch.setenv("STENCL_DEVICE", "opencl:99")
    with pytest.raises(stencl.DeviceError, match='STENCL_DEVICE "opencl:99"'):
        stencl.sobel(image)
    assert_array_equal(stencl.sobel(image, device=found[-1]), expected)
