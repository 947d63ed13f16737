"""A fused function gives the bits that the function itself gives, one call after another."""

# ruff: noqa: PLW0108 (errors name the lines of these lambdas)

import math
import pickle
import random

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl

CHUNKS = ((1, 6, 0, 4), (5, 2, 6))
SHIFT = stencl.PointFunction(
    "v = u[1,-1] * k; top = v;", inputs="u", outputs="v", maxima="top", scalars="k", border="wrap"
)


@stencl.fuse
def sharpen(a, *, amount=0.7):
    """Take away some of the curvature."""
    return a - amount * stencl.laplacian(stencl.gaussian(a, sigma=1.5))


def harris(a):
    yy, yx, xx = stencl.structure_tensor(a, 0.7, 1.2, border="symmetric")
    return yy * xx - yx**2 - 0.04 * (yy + xx) ** 2


def choices(a):
    edges = stencl.sobel(a, border="constant", border_value=3)
    is_weak = (edges < 9) & ~(a >= 80) | (a == a + 1) ^ (edges != edges)
    limited = np.minimum(np.maximum(-a, -60), np.inf)
    return np.where(is_weak, limited, np.sqrt(abs(1 / edges))), is_weak, is_weak + (a <= 9)


def components(a):
    slopes = stencl.gradient(a, scheme="forward")
    flow = slopes / (1 + slopes[0] ** 2 + slopes[-1] ** 2) ** 0.5
    blurred = stencl.gaussian(flow, 0.6, axes=(1, 2))
    return stencl.divergence(blurred, scheme="forward"), flow, slopes


def both_layouts(a):
    angle, slopes = stencl.sobel(a, result=("angle", "components"), layout="interleaved")
    values = stencl.hessian(a, 1, result="eigenvalues")
    return (
        slopes * 2,
        values,
        stencl.divergence(slopes, layout="interleaved") + slopes[..., 1],
        angle,
    )


def vessels(a):
    return stencl.frangi(stencl.correlate(a, [[1, 2], [3, -1]]), (0.8, 1.3), gamma=20) * a


def stored_types(a):
    small = stencl.gaussian(a, 1, dtype=np.uint8)
    wide = stencl.laplacian(small, dtype=np.float64)
    narrow = stencl.sobel(small) / 3
    return np.where(wide > 0.1, narrow, narrow * 0.3), narrow * 0.7 + wide, small


def nested(a):
    moved, top = SHIFT(sharpen(a, amount=0.2, steps=2), k=0.5)
    return top, stencl.gaussian(moved, 0.5, steps=3, border="wrap")


def same(ours, theirs):
    assert isinstance(ours, tuple) == isinstance(theirs, tuple)
    for our, their in zip(
        *[x if isinstance(x, tuple) else (x,) for x in (ours, theirs)], strict=True
    ):
        assert_array_equal(np.asarray(our), their, strict=True)


FUNCTIONS = [sharpen.__wrapped__, harris, choices, components, both_layouts, vessels, stored_types]


@pytest.mark.parametrize("function", [*FUNCTIONS, nested])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_bits_of_the_separate_calls(noise, function, dtype):
    a, fused = noise(11, 13, dtype=dtype), stencl.fuse(function)
    same(fused(a), function(a))
    same(fused(a.T), function(a.T))
    same(dask.compute(fused(da.from_array(a, chunks=CHUNKS)), scheduler="sync")[0], function(a))


@pytest.mark.parametrize("seed", range(30))
def test_random_graphs(noise, seed):
    def function(*arrays, k):
        choose, made = random.Random(seed).choice, list(arrays)
        operations = [
            lambda a, b, _: a + b * k,
            lambda a, b, _: np.where(a > b, 0.3 * a, b / (abs(a) + 2 * k)),
            lambda a, _, border: stencl.laplacian(a, axes=choose([0, 1]), border=border),
            lambda a, b, border: stencl.gaussian(a > b, choose([0.5, 2]), border=border),
            lambda a, b, border: stencl.divergence(stencl.gradient(a, border=border) * b),
            lambda a, _, border: stencl.sobel(
                stencl.gaussian(a, 0.6, dtype=choose(["u1", "i4", "f8"])), border=border
            ),
        ]
        for _ in range(6):
            border = choose(["clamp", "constant", "wrap", "symmetric", "extrapolate"])
            made.append(choose(operations)(made[-1], choose(made), border))
        return made[-1]

    a, b = noise(11, 13), noise(11, 13, dtype="ffd"[seed % 3])
    fused, expected = stencl.fuse(function), function(function(a, b, k=0.4), b, k=0.4)
    same(fused(a, b, k=0.4, steps=2), expected)
    lazy = fused(da.from_array(a, chunks=7), b, k=0.4, steps=2)
    same(lazy.compute(scheduler="sync"), expected)


def test_each_operation_has_its_own_precision(noise):
    def mixed(narrow, wide, mask):
        return narrow * 0.1 / 3 + wide, (mask * 0.1 > 0.1) | (wide > 50), mask * 0.1 * wide

    arrays = noise(5, 6), noise(5, 6, dtype=np.float64), noise(5, 6) > 50
    same(stencl.fuse(mixed)(*arrays), mixed(*arrays))


def test_integers_never_wrap():
    doubled = stencl.fuse(lambda a: a + a - 1)(np.array([0, 200], np.uint8))
    assert_array_equal(doubled, np.array([-1, 399], np.float32), strict=True)


def test_exp_and_powers(noise):
    a = noise(5, 6) / 50
    fused = stencl.fuse(lambda a, p: (np.exp(-a), a**p, a**3))
    assert_allclose(fused(a, 1.7), [np.exp(-a), a**1.7, a**3], rtol=1e-6)
    assert_array_equal(fused(a, 2)[1], a**2)


@pytest.mark.parametrize("shape", [(2, 11, 13), (2, 2, 2)])
def test_inputs_with_components(noise, shape):
    def dual_step(p, f, *, tau):
        ahead = stencl.gradient(stencl.divergence(p, scheme="forward") - f, scheme="forward")
        p = p + tau * ahead
        return p / np.maximum(1, np.sqrt(p[0] ** 2 + p[1] ** 2))

    def mix(colour):
        return stencl.sobel(colour[..., 0] + 2 * colour[:, :, 1])

    p, f = noise(*shape) / 99, noise(*shape[1:])
    expected = dual_step(dual_step(p, f, tau=0.2), f, tau=0.2)
    same(stencl.fuse(dual_step)(p, f, tau=0.2, steps=2), expected)
    same(stencl.fuse(dual_step)(da.from_array(p, chunks=5), f, tau=0.2, steps=2), expected)
    same(stencl.fuse(mix)(p.T), mix(p.T))


def test_volumes_and_batches(noise):
    def function(a):
        return stencl.hessian(a, 0.7, axes=(0, 2, 3), result="eigenvalues")[2] * a

    volume = noise(4, 2, 5, 6)
    same(stencl.fuse(function)(volume), function(volume))


def test_long_arithmetic_on_many_arrays(noise):
    def function(a):
        total = sum(stencl.gaussian(a, 0.5, scale=index) for index in range(1, 15))
        for index in range(100):
            total = total * 0.9 + index
        return total

    a = noise(5, 6)
    same(stencl.fuse(function)(a), function(a))


def test_a_new_number_is_traced_again_only_where_it_must_be(noise):
    traces = []

    def function(a, k=2, *, sigma, count=1, border="clamp"):
        traces.append(None)
        for _ in range(count):
            a = (1 - k) ** 2 / float(np.pi) * a + stencl.gaussian(a, 2 * sigma, border=border)
        return a

    a, fused = noise(5, 6), stencl.fuse(function)
    calls = [
        ({"sigma": 0.5}, 1),
        ({"sigma": 0.5, "k": 0.3}, 0),
        ({"sigma": 0.7}, 1),
        ({"sigma": 0.5, "k": 9}, 0),
        ({"sigma": 0.5, "count": 2}, 1),
        ({"sigma": 0.5, "border": "wrap"}, 1),
    ]
    for keywords, traced in calls:
        expected = function(a, **keywords)
        traces.clear()
        same(fused(a, **keywords), expected)
        assert len(traces) == traced
    same(fused(a, np.float32(3), sigma=0.5), function(a, 3, sigma=0.5))


def test_a_driver_compiles_nothing_for_a_new_number(noise):
    def function(a, *, k, width):
        scaled = stencl.laplacian(a) * math.sqrt(width)
        return np.where(a > k, np.nan, np.minimum(scaled / (1 + k), np.inf))

    a, fused = noise(9, 11), stencl.fuse(function)
    same(fused(a, k=50, width=2, device="opencl"), function(a, k=50, width=2))
    before = stencl.counters("opencl")
    same(fused(a, k=70.5, width=3, device="opencl"), function(a, k=70.5, width=3))
    after = stencl.counters("opencl")
    assert (after.compiles, after.disk_hits) == (before.compiles, before.disk_hits)
    assert after.launches == before.launches + 1


def test_more_numbers_than_a_run_can_take(noise):
    def function(a, k):
        total = sum(a * (k + index) for index in range(20))
        return np.where(a < 9, np.nan, np.where(a > 90, -np.inf, total))

    a, fused = noise(9, 11), stencl.fuse(function)
    for k in (0.5, 0.25):
        same(fused(a, k), function(a, k))


def test_out_and_dtype(noise):
    a, out, slopes = noise(5, 6), noise(5, 6), noise(2, 5, 6)
    assert sharpen(a, out=out) is out
    same(out, sharpen.__wrapped__(a))
    same(sharpen(a, dtype=np.uint8), np.rint(out).clip(0, 255).astype(np.uint8))
    twice = stencl.fuse(lambda a: 2 * stencl.gradient(a))
    same(twice(a, out=slopes), 2 * stencl.gradient(a))
    with pytest.raises(ValueError, match=r"shape \(2, 5, 6\), not \(3, 5, 6\)"):
        twice(a, out=noise(3, 5, 6))
    same(stencl.fuse(lambda a: a)(a), a)


def test_launches_name_their_stages(noise):
    a = noise(50, 60)
    before = stencl.counters().launches
    lines = sharpen.launches(a)
    assert stencl.counters().launches == before
    sharpen(a)
    assert stencl.counters().launches == before + len(lines)
    line = sharpen.__wrapped__.__code__.co_firstlineno + 3
    for name in ("gaussian", "laplacian", "arithmetic"):
        assert f"{name} (test_fuse.py, line {line})" in "".join(lines)


def test_it_looks_like_the_function_and_pickles(noise):
    assert (sharpen.__name__, sharpen.__doc__) == ("sharpen", "Take away some of the curvature.")
    a = noise(5, 6)
    for fused in (sharpen, stencl.fuse(harris)):
        same(pickle.loads(pickle.dumps(fused))(a), fused(a))


CAPTURED = np.ones((8, 9))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda a: a if a > 0 else -a, TypeError, "`if`.*numpy.where"),
        (lambda a: max(a, 0), TypeError, "`max`"),
        (lambda a: np.sin(a), TypeError, "numpy.sin"),
        (lambda a: np.sum(a), TypeError, "numpy.sum"),
        (lambda a: np.add.reduce(a), TypeError, "numpy.add.reduce"),
        (lambda a: np.fft.fft2(a), TypeError, "numpy.fft.fft2"),
        (lambda a: np.asarray(a), TypeError, "numpy.asarray"),
        (lambda a: a - a.mean(), TypeError, r"\.mean"),
        (lambda a: a % 2, TypeError, "operator %"),
        (lambda a: a & a, TypeError, "bitwise_and"),
        (lambda a: a[1:], TypeError, "indexing"),
        (lambda a: a[0], TypeError, "indexing"),
        (lambda a: math.exp(a), TypeError, "into a number"),
        (lambda a: CAPTURED * a, TypeError, "positional"),
        (lambda a: stencl.poisson(a), TypeError, "Poisson"),
        (lambda a: stencl.sobel(a, out=a), TypeError, "out="),
        (lambda a: stencl.sobel(a, device="host"), TypeError, "device="),
        (lambda a: stencl.sobel(a, size=4), ValueError, "3, 5 or 7"),
        (lambda a: stencl.frangi(a, 1), ValueError, "gamma"),
        (lambda a: stencl.divergence(a), ValueError, "divergence takes 1 components"),
        (lambda a: stencl.gradient(a)[2], IndexError, "no component 2"),
        (lambda a: stencl.sobel(stencl.gradient(a)), ValueError, "leave their axis out"),
        (lambda a: stencl.gradient(a) + stencl.hessian(a), ValueError, "shapes"),
        (lambda a: a / SHIFT(a, k=1)[1], TypeError, "only be returned"),
        (lambda a: stencl.sobel(a, steps=65), ValueError, "at most 64"),
        (lambda a: stencl.gradient(a, steps=2), ValueError, "cannot feed"),
    ],
)
def test_mistakes_name_their_line(noise, function, error, message):
    with pytest.raises(error, match=message) as raised:
        stencl.fuse(function)(noise(8, 9))
    assert f"test_fuse.py, line {function.__code__.co_firstlineno}" in str(raised.value)


def test_wrong_calls(noise):
    a = noise(8, 9)
    with pytest.raises(ValueError, match=r"shapes \(8, 9\) and \(7, 9\)"):
        stencl.fuse(lambda a, b: a + b)(a, a[1:])
    with pytest.raises(TypeError, match="must return an array"):
        stencl.fuse(lambda a: None)(a)
    with pytest.raises(TypeError, match="got none"):
        sharpen(a=a)
    with pytest.raises(ValueError, match="limit is 12"):
        stencl.fuse(lambda a: [a + index for index in range(12)])(a)
    with pytest.raises(ValueError, match="65 stages"):
        stencl.fuse(lambda a: -stencl.sobel(a, steps=64))(a)
    with pytest.raises(ValueError, match='cannot be named "steps"'):
        stencl.fuse(lambda a, steps: a)
