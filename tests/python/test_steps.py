"""Steps give the bits of single calls, and reductions one number for the whole array."""

import dask
import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import stencl

BORDERS = ["clamp", "constant", "wrap", "symmetric", "reflect101", "extrapolate"]
HEAT = "next = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u) + source;"
NAMES = {"inputs": "u, source", "outputs": "next", "scalars": "dt"}
RELAX = stencl.PointFunction(
    HEAT + "heat = next; change = abs(next - u);", **NAMES, sums="heat", maxima="change"
)
MEASURE = stencl.PointFunction(
    "squares = u * u; low = u[0,1] - u; high = u;",
    inputs="u",
    sums="squares",
    minima="low",
    maxima="high",
)


@stencl.fuse
def wave(u, before, *, c):
    return 2 * u - before + c * stencl.laplacian(u, border="constant"), u


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("steps", [0, 1, 11])
def test_a_point_function(noise, border, steps):
    heat = stencl.PointFunction(HEAT, **NAMES, border=border)
    u, source = noise(45, 37), noise(45, 37)
    expected = kept = u.copy()
    for _ in range(steps):
        expected = heat(expected, source, dt=0.2)
    assert_array_equal(heat(u, source, dt=0.2, steps=steps), expected, strict=True)
    assert_array_equal(u, kept)
    lazy = da.from_array(u, chunks=((2, 40, 3), (33, 1, 3)))
    assert_array_equal(heat(lazy, source, dt=0.2, steps=steps).compute(), expected, strict=True)
    assert heat(u, source, dt=0.2, steps=steps, out=u) is u
    assert_array_equal(u, expected)


@pytest.mark.parametrize(
    "function",
    [
        lambda a, **more: stencl.gaussian(a, 0.8, dtype=np.uint8, **more),
        lambda a, **more: stencl.gradient(a, result="magnitude", **more),
        lambda a, **more: stencl.correlate(a, [[0.3, 0.6]], dtype=np.float64, **more),
        lambda a, **more: stencl.frangi(a, 1, gamma=0.1, **more),
        stencl.sobel,
        stencl.laplacian,
    ],
)
def test_filters(noise, function):
    a = noise(11, 13, dtype=np.uint8)
    assert_array_equal(function(a, steps=3), function(function(function(a))), strict=True)


@pytest.mark.parametrize("types", ["ff", "fd", "df"])
def test_a_fused_function_with_two_fields(noise, types):
    fields = expected = [noise(11, 13, dtype=each) for each in types]
    for _ in range(13):
        expected = wave.__wrapped__(*expected, c=0.3)
    lazy = wave(da.from_array(fields[0], chunks=7), fields[1], c=0.3, steps=13)
    for results in (wave(*fields, c=0.3, steps=13), dask.compute(*lazy)):
        for ours, theirs in zip(results, expected, strict=True):
            assert_array_equal(ours, theirs, strict=True)


def test_a_glider_of_masks_moves():
    @stencl.fuse
    def life(cells):
        count = stencl.correlate(cells, np.ones((3, 3)), border="wrap")
        return (count == 3) | cells & (count == 4)

    cells = np.pad(np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]], bool), 3)
    assert_array_equal(life(cells, steps=20), np.roll(cells, (5, 5), (0, 1)), strict=True)


@pytest.mark.parametrize("wrap", [np.asarray, lambda a: da.from_array(a, chunks=((4, 0, 7), 5))])
def test_reductions(noise, wrap):
    u = noise(11, 13)
    squares, low, high = dask.compute(*MEASURE(wrap(u)))
    assert (squares.shape, squares.dtype, low.dtype) == ((), np.float64, np.float32)
    assert squares == pytest.approx((u * u).sum(dtype=float), rel=1e-6)
    assert (low, high) == (np.diff(u).min(), u.max())
    u[5, 5] = np.nan
    with np.errstate(invalid="ignore"):
        assert np.isnan(dask.compute(*MEASURE(wrap(u)))).all()


@pytest.mark.parametrize("wrap", [np.asarray, lambda a: da.from_array(a, chunks=24)])
def test_reductions_are_the_last_steps(noise, wrap):
    u, source = noise(30, 31), noise(30, 31)
    before = RELAX(u, source, dt=0.2, steps=4)[0]
    after, heat, change = dask.compute(*RELAX(wrap(u), source, dt=0.2, steps=5))
    assert_array_equal(after, RELAX(before, source, dt=0.2)[0])
    assert heat == pytest.approx(after.sum(dtype=float), rel=1e-6)
    assert change == abs(after - before).max()


def test_one_reduction_is_no_tuple():
    total = stencl.PointFunction("s = u;", inputs="u", sums="s")(np.arange(5, dtype=np.uint8))
    assert_array_equal(total, np.array(10.0), strict=True)


def test_a_scalar_may_still_be_named_steps():
    times = stencl.PointFunction("v = u * steps;", inputs="u", outputs="v", scalars="steps")
    assert_array_equal(times([1.0, 2.0], steps=2.5), [2.5, 5])


def test_wrong_steps(noise):
    u = noise(4, 5)
    with pytest.raises(ValueError, match="steps is -1"):
        stencl.sobel(u, steps=-1)
    with pytest.raises(TypeError, match="steps must be an integer"):
        stencl.sobel(u, steps=1.5)
    with pytest.raises(ValueError, match="output 0 cannot feed input 0"):
        stencl.gradient(u, steps=2)
    with pytest.raises(ValueError, match="0 outputs"):
        MEASURE(u, steps=2)
    with pytest.raises(ValueError, match="at least 1"):
        RELAX(u, u, dt=1, steps=0)
    with pytest.raises(ValueError, match="gamma"):
        stencl.frangi(u, 1, steps=2)


def test_ctrl_c_ends_a_long_run(python):
    printed = python("""
        import signal, numpy as np, stencl

        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
        u = np.ones((64, 64), np.float32)
        try:
            stencl.laplacian(u, steps=10**12)
        except KeyboardInterrupt:
            print(u.min(), stencl.laplacian([0, 1, 0], steps=2))
    """)
    assert printed == "1.0 [-3.  6. -3.]\n"
