"""GeoTIFF's cell size, its tags and its no-data value."""

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

SCALE, TIE_POINTS, MATRIX, KEYS, NUMBERS, TEXT = 33550, 33922, 34264, 34735, 34736, 34737
NODATA = 42113
METRES = {1024: 1, 3072: 32633, 3076: 9001}
NORTH_UP = {SCALE: (30, 10, 0), TIE_POINTS: (2, 1, 0, 500060, 3999990, 0)}
TURNED = {MATRIX: (18, 8, 0, 500000, 24, -6, 0, 4000000, 0, 0, 0, 0, 0, 0, 0, 1)}
RAMP = np.tile(3 * np.arange(7, dtype="f4"), (6, 1))


def write_map(array, grid, keys=METRES, nodata=None, **options):
    directory = [1, 1, 0, len(keys)] + [n for key in sorted(keys) for n in (key, 0, 1, keys[key])]
    tags = [(tag, "d", len(numbers), numbers) for tag, numbers in grid.items()]
    tags += [(KEYS, "H", len(directory), directory), (NUMBERS, "d", 2, (6378137, 298.257223563))]
    tags += [(TEXT, "s", 0, "WGS 84|")] + [(NODATA, "s", 0, nodata)] * (nodata is not None)
    tifffile.imwrite("map.tif", array, extratags=tags, metadata=None, **options)


def tags_of(path):
    with tifffile.TiffFile(path) as tiff:
        return {tag.code: tag.value for tag in tiff.pages[0].tags if tag.code >= SCALE}


@pytest.mark.parametrize("grid", [NORTH_UP, TURNED])
@pytest.mark.parametrize("layout", [{}, {"bigtiff": True, "byteorder": ">", "tile": (16, 16)}])
def test_slopes_are_true_and_the_tags_are_kept(files, grid, layout):
    write_map(RAMP, grid, **layout)
    files.check("map.tif", RAMP, spacing=[10, 30], unit="m")
    for output in ("out.tif", "out.btf", "out.ome.tif"):
        assert files.run("sobel", "map.tif", output, "--border", "extrapolate").stderr == ""
        assert_allclose(tifffile.imread(output), 0.1, rtol=1e-6)
        assert tags_of(output) == tags_of("map.tif")


def test_components_are_the_bands_of_one_map(files):
    write_map(RAMP, NORTH_UP)
    files.run("gradient", "map.tif", "out.tif", "--border", "extrapolate")
    assert_allclose(tifffile.imread("out.tif"), np.broadcast_to([0.1, 0], (6, 7, 2)), rtol=1e-6)
    assert tags_of("out.tif") == tags_of("map.tif")


@pytest.mark.parametrize(("raster", "origin"), [(1, [500015, 3999995]), (2, [500000, 4000000])])
def test_other_formats_keep_the_grid_and_name_the_projection(files, raster, origin):
    write_map(RAMP, NORTH_UP, {**METRES, 1025: raster})
    assert "the map projection" in files.convert("map.tif", "out.nrrd")
    files.check("out.nrrd", RAMP, origin=origin, spacing=[10, 30])
    assert files.info("out.nrrd")["directions"] == [[0, -1], [1, 0]]


def test_cells_in_degrees_are_noted(files):
    write_map(RAMP, {SCALE: (1e-3, 1e-3, 0), TIE_POINTS: (0, 0, 0, 12, 47, 0)}, {1024: 2})
    assert "degrees" in files.run("sobel", "map.tif", "out.tif").stderr
    assert "degrees" not in files.run("sobel", "map.tif", "out.tif", "--spacing", "111,76").stderr
    assert tags_of("out.tif") == tags_of("map.tif")


@pytest.mark.parametrize(
    ("dtype", "text", "value"),
    [("i2", "-9999", -9999), ("u1", "0", 0), ("f4", "-3.40282e+38", float(np.finfo("f4").min))],
)
def test_the_no_data_value_is_shown_and_carried(files, dtype, text, value):
    array = RAMP.astype(dtype)
    array[2, 3] = value
    write_map(array, NORTH_UP, nodata=text)
    assert files.info("map.tif")["nodata"] == value
    assert "nodata" in files.run("info", "map.tif").stdout
    assert files.convert("map.tif", "out.tif") == ""
    assert float(tags_of("out.tif")[NODATA]) == value
    assert_array_equal(tifffile.imread("out.tif"), array)
    assert "the no-data value" in files.convert("map.tif", "out.nrrd")


def test_a_no_data_value_that_the_output_type_lacks_is_named(files):
    write_map(RAMP, NORTH_UP, nodata="-9999")
    assert "the no-data value" in files.convert("map.tif", "out.tif", "--dtype", "uint8")
    assert NODATA not in tags_of("out.tif")


def test_a_result_marks_its_holes_with_nan(files):
    write_map(RAMP, NORTH_UP, nodata="0")
    files.run("laplacian", "map.tif", "out.tif")
    assert tags_of("out.tif")[NODATA] == "nan"
