import dask.array as da
import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import stencl
import stencl.xarray

EXACT = {"border": "extrapolate"}


@pytest.fixture
def dem():
    """It rises by 3 to the north and 4 to the east, and its rows run south."""
    coords = {"time": np.array(["2020", "2021"], "M8[ns]"), "y": np.arange(70.0, 0, -10)}
    coords["x"] = ("x", np.arange(0, 18, 2), {"units": "m"})
    zeros = xr.DataArray(np.zeros((2, 7, 9)), coords, ("time", "y", "x"))
    return (zeros + 3 * zeros.y + 4 * zeros.x).assign_coords(crs=4326).rename("height")


def test_slopes_are_true_and_labels_are_kept(dem):
    slope = dem.stencl.sobel(dims=("y", "x"), **EXACT)
    xr.testing.assert_allclose(slope, xr.full_like(dem, 5))
    assert (slope.name, slope.x.attrs) == ("height", {"units": "m"})


@pytest.mark.parametrize("dims", [("y", "x"), ("x", "y")])
def test_components_are_labelled(dem, dims):
    slopes = dem.stencl.gradient(dims, **EXACT)
    assert slopes.dims == ("component", "time", "y", "x")
    assert tuple(slopes.component.values) == dims
    assert_allclose(slopes.sel(component="y"), 3)
    assert_allclose(slopes.sel(component="x"), 4)


def test_tensors(dem):
    surface = dem[0] * 0 + dem.y * dem.x + dem.x**2
    values, parts = surface.stencl.hessian(result=("eigenvalues", "components"))
    assert (values.component.values.tolist(), parts.component.values.tolist()) == (
        [0, 1],
        ["yy", "yx", "xx"],
    )
    assert_allclose(parts[:, 3, 4], [0, 1, 2], atol=1e-12)
    assert_allclose(values[:, 3, 4], [1 + 2**0.5, 1 - 2**0.5])
    named = surface.rename(y="lat").stencl.structure_tensor(rho=5)
    assert named.component.values.tolist() == ["lat_lat", "lat_x", "x_x"]


def test_divergence_goes_by_the_labels(dem):
    slopes = (dem**2).stencl.gradient(("y", "x"))
    expected = stencl.divergence(slopes.values, axes=(1, 2), spacing=(-10, 2))
    shuffled = slopes.sel(component=["x", "y"]).transpose("time", "y", "component", "x")
    for result in (slopes.stencl.divergence(), shuffled.stencl.divergence(("y", "x"))):
        assert (result.dims, "component" in result.coords) == (dem.dims, False)
        assert_array_equal(result, expected)


def test_options_by_dimension_and_laziness(dem, noise):
    image = dem.copy(data=noise(2, 7, 9))
    lazy = image.chunk(y=3).stencl.gaussian({"x": 3, "y": 8}, dims=("y", "x"))
    assert isinstance(lazy.data, da.Array)
    assert_array_equal(lazy, stencl.gaussian(image.values, (8, 3), axes=(1, 2), spacing=(-10, 2)))
    bare = xr.DataArray(image.values[0])
    assert_array_equal(bare.stencl.frangi(1), stencl.frangi(bare.values, 1))
    assert_array_equal(bare.stencl.correlate([[2, 0]]), stencl.correlate(bare.values, [[2, 0]]))


def test_rounded_coordinates_are_even():
    lon = (170 + np.arange(50) / 1200).astype(np.float32)
    ramp = xr.DataArray(np.arange(50.0), {"lon": lon}, "lon")
    assert_allclose(ramp.stencl.gradient(**EXACT), 1200, rtol=1e-3)


def test_refusals_name_the_dimension(dem):
    uneven = dem.assign_coords(x=[0, 2, 4, 6, 8.1, 10, 12, 14, 16])
    with pytest.raises(ValueError, match="'x' is uneven"):
        uneven.stencl.laplacian(("y", "x"))
    assert_allclose(uneven.stencl.gradient("x", spacing=1, **EXACT), 8)
    with pytest.raises(ValueError, match="'time' is of datetime"):
        dem.stencl.laplacian()
    with pytest.raises(ValueError, match="'z'"):
        dem.stencl.laplacian("z")
    with pytest.raises(TypeError, match="no axes"):
        dem.stencl.laplacian(axes=1)


def test_a_plain_function_takes_only_the_values(dem):
    result = stencl.sobel(dem)
    assert type(result) is np.ndarray
    assert_array_equal(result, stencl.sobel(dem.values))
