import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl

HEAT = stencl.PointFunction(
    "next = u + dt * (u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4 * u);",
    inputs="u",
    outputs="next",
    scalars="dt",
    border="wrap",
)
MIX = stencl.PointFunction(
    "total = total + weight * ahead[0,2]; difference = ahead - self;",
    inputs=["ahead", "total"],
    outputs="total, difference",
    scalars=("weight", "self"),
    radius=2,
)


def test_scalars_are_set_at_each_call(noise):
    u = noise(9, 11)
    change = stencl.laplacian(u, border="wrap")
    for dt in (0.1, np.float32(0.25)):
        assert_allclose(pickle.loads(pickle.dumps(HEAT))(u, dt=dt), u + dt * change, atol=1e-4)


def test_a_driver_gives_the_bits_of_the_host(noise):
    u = noise(9, 11)
    assert_array_equal(HEAT(u, dt=0.2, device="opencl"), HEAT(u, dt=0.2), strict=True)


def test_several_arrays_and_one_in_place(noise):
    ahead, total = noise(5, 6), noise(5, 6)
    expected = total + 2 * np.pad(ahead, [(0, 0), (0, 2)], "edge")[:, 2:]
    updated, difference = MIX(ahead, total, self=1, weight=2, out=(total, None))
    assert updated is total
    assert_array_equal(total, expected)
    assert_array_equal(difference, ahead - 1)


def test_dask(noise):
    u, total = noise(9, 11), noise(9, 11)
    lazy = da.from_array(u, chunks=((4, 1, 4), (5, 1, 5)))
    assert_array_equal(HEAT(lazy, dt=0.2).compute(), HEAT(u, dt=0.2), strict=True)
    for other in (total, da.from_array(total, chunks=3)):
        results = da.compute(*MIX(lazy, other, weight=2, self=1))
        assert_array_equal(results, MIX(u, total, weight=2, self=1))
    with pytest.raises(ValueError, match="shapes"):
        MIX(lazy, total[1:], weight=2, self=1)


def test_a_mistake_is_shown_in_its_line(noise):
    function = stencl.PointFunction("a = u;\nv = u[0,2];", inputs="u", outputs="v")
    with pytest.raises(stencl.CompileError, match=r"line 2.* beyond the radius"):
        function(noise(4, 5))


def test_wrong_calls(noise):
    u = noise(4, 5)
    with pytest.raises(TypeError, match="2 arrays"):
        HEAT(u, u, dt=1)
    with pytest.raises(TypeError, match="step"):
        HEAT(u, step=1)
    with pytest.raises(TypeError, match="dt must be a number"):
        HEAT(u, dt=u)
    with pytest.raises(ValueError, match="overlaps"):
        HEAT(u, dt=1, out=u)
    with pytest.raises(ValueError, match='cannot be named "out"'):
        stencl.PointFunction("v = u * out;", inputs="u", outputs="v", scalars="out")
    with pytest.raises(ValueError, match="at least one input"):
        stencl.PointFunction("v = 1;", inputs="", outputs="v")
