"""`missing="skip"` and `nodata`."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import stencl

nan = np.nan
SLOPES = [
    ("gradient", {}),
    ("gradient", {"sigma": 1.3}),
    ("sobel", {"result": "components"}),
    ("sobel", {"result": "components", "size": 7}),
]
FILTERS = [*SLOPES, ("gaussian", {"sigma": 1.3}), ("laplacian", {})]
BORDERS = ["clamp", "constant", "wrap", "symmetric", "reflect101", "extrapolate"]


def test_small_cases():
    row = np.array([0, 2, nan, 6, 8, 10, nan, 3, nan])
    slopes = stencl.gradient(row, border="extrapolate", missing="skip")
    assert_array_equal(slopes[0], [2, 2, nan, 2, 2, 2, nan, nan, nan])
    assert_array_equal(stencl.laplacian(row, missing="skip"), [2, -2, nan, 2, 0, -2, nan, 0, nan])
    assert_allclose(stencl.gaussian(0 * row + 5, 2, missing="skip"), 0 * row + 5)


@pytest.mark.parametrize(("name", "options"), SLOPES)
@pytest.mark.parametrize("rank", [2, 3])
def test_a_ramp_keeps_its_slope_up_to_a_hole(name, options, rank):
    steps, spacing = np.array([3, -2, 5][:rank]), np.array([2, -0.5, 1][:rank])
    ramp = np.tensordot(steps, np.indices((14,) * rank), 1).astype(np.int16)
    ramp[(slice(4, 8),) * rank] = ramp[(0,) * rank] = ramp[(11,) * rank] = -9999
    ours = getattr(stencl, name)(
        ramp, spacing=spacing, border="extrapolate", nodata=-9999, **options
    )
    for component, slope in zip(ours, steps / spacing, strict=True):
        assert_allclose(component, np.where(ramp == -9999, nan, slope), rtol=2e-6)


@pytest.mark.parametrize(("name", "options"), FILTERS)
@pytest.mark.parametrize("border", BORDERS)
def test_far_from_a_hole_nothing_changes_and_chunks_change_no_bit(noise, name, options, border):
    image = noise(30, 31, dtype=np.float64)
    image[1, 2] = image[15, 16] = nan
    function = getattr(stencl, name)
    plain = function(image, border=border, **options)
    ours = function(image, border=border, missing="skip", **options)
    far = ~np.isnan(stencl.gaussian(image, 1.5, border=border))
    assert_allclose(ours[..., far], plain[..., far], atol=1e-11)
    marked = da.from_array(np.nan_to_num(image, nan=-1), (7, 16))
    assert_array_equal(function(marked, border=border, nodata=-1, **options).compute(), ours)


def test_nodata_is_rounded_as_the_array_is():
    row = np.array([1, -9999.9, 1], np.float32)
    assert_array_equal(stencl.laplacian(row, nodata=-9999.9, dtype=np.float64), [0, nan, 0])


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaussian", {"sigma": 1, "order": 1}),
        ("gradient", {"accuracy": 4}),
        ("laplacian", {"sigma": 1}),
        ("divergence", {"axes": (0, 1)}),
        ("correlate", {"kernel": np.ones((1, 1, 1))}),
        ("hessian", {}),
        ("structure_tensor", {"rho": 1}),
        ("frangi", {"scales": 1}),
    ],
)
@pytest.mark.parametrize("how", [{"missing": "skip"}, {"nodata": 0}])
def test_other_filters_refuse_by_name(noise, name, options, how):
    with pytest.raises(ValueError, match=f"{name} .*missing skip"):
        getattr(stencl, name)(noise(2, 4, 5), **options, **how)


def test_nodata_cannot_spread(noise):
    with pytest.raises(ValueError, match="nodata implies"):
        stencl.sobel(noise(4, 5), nodata=0, missing="spread")
