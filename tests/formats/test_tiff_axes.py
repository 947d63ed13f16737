"""What a TIFF file's axes are, which way up it is, and which of its images is read."""

import itertools
import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

GREY = {"photometric": "minisblack"}
SIZES = {"T": 2, "Z": 5, "C": 3, "Y": 6, "X": 7}


def in_our_order(array, axes):
    return array.transpose([axes.index(letter) for letter in "TZYXC" if letter in axes])


@pytest.mark.parametrize("letters", ["CYX", "TYX", "ZCYX", "TZCYX"])
def test_described_axes_in_every_order(files, values, letters):
    for axes in map("".join, itertools.permutations(letters)):
        array = values([SIZES[axis] for axis in axes], "u2")
        tifffile.imwrite("a.tif", array, metadata={"axes": axes}, **GREY)
        expected = in_our_order(array, axes)
        channels = 3 if "C" in axes else 1
        files.check("a.tif", expected, channels=channels, time_axes=int("T" in axes))


@pytest.mark.parametrize("indent", [None, 2])
def test_keys_stand_anywhere_in_the_description(files, indent):
    flat = np.stack([np.full((8, 9), level, "f4") for level in (0, 100)])
    keys = {"mine": {"axes": "ZYX", "shape": [9]}, "say": '"axes": "TYX"', "axes": "CYX"}
    for pairs in itertools.permutations({**keys, "shape": flat.shape}.items()):
        description = json.dumps(dict(pairs), indent=indent)
        tifffile.imwrite("a.tif", flat, description=description, metadata=None, **GREY)
        assert_array_equal(files.result("sobel", "a.tif"), np.zeros((8, 9, 2)))


def test_a_description_that_does_not_fit_is_noted(files, values):
    array = values((5, 6, 7))
    description = json.dumps({"shape": [5, 12, 14], "axes": "TYX"})
    tifffile.imwrite("a.tif", array, description=description, metadata=None)
    assert "--axis-names" in files.notes("a.tif")
    files.check("a.tif", array, "--axis-names", "tyx", time_axes=1)


@pytest.mark.parametrize("slices", [3, 4])
def test_slices_that_are_stored_as_planes_of_colour(files, values, slices):
    array = values((slices, 6, 7), "u2")
    colour = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite("named.tif", array, metadata={"axes": "ZYX"}, **colour)
    files.check("named.tif", array, channels=1, alpha=False)
    assert files.notes("named.tif") == ""

    tifffile.imwrite("unnamed.tif", array, **colour)
    files.check("unnamed.tif", np.moveaxis(array, 0, 2), rgb=True)
    assert "--axis-names zyx" in files.notes("unnamed.tif")
    assert files.notes("unnamed.tif", "--axis-names", "zyx") == ""
    found = files.result("gradient", "unnamed.tif", "--axis-names", "zyx", "--border=extrapolate")
    assert_array_equal(found, np.gradient(array.astype("f4")))


def test_series(files, values):
    arrays = [values((5, 8, 9), "u2"), values((5, 8, 9), "u2"), values((2, 6, 7), "f4")]
    with tifffile.TiffWriter("a.tif") as tiff:
        for array in arrays:
            tiff.write(array, metadata={"axes": "TYX"})
    assert "--series" in files.notes("a.tif")
    files.check("a.tif", arrays[0], series=3, time_axes=1)
    for index, array in enumerate(arrays):
        files.check("a.tif", array, "--series", str(index), time_axes=1)
        assert files.notes("a.tif", "--series", str(index)) == ""
    files.refuses("a.tif", "has 3 images", "--series", "3")
    np.save("one.npy", arrays[0])
    files.check("one.npy", arrays[0], "--series", "0", series=1)
    files.refuses("one.npy", "has 1 image,", "--series", "1")


@pytest.mark.parametrize("metadata", [None, {}])
def test_pages_written_one_by_one_make_a_stack_of_each_size(files, values, metadata):
    large, small = values((3, 8, 9)), values((3, 4, 5))
    with tifffile.TiffWriter("a.tif") as tiff:
        for page in itertools.chain(*zip(large, small, strict=True)):
            tiff.write(page, metadata=metadata)
    assert "2 images" in files.notes("a.tif")
    files.check("a.tif", large, series=2, time_axes=0)
    files.check("a.tif", small, "--series", "1")


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("layout", [{}, {"tile": (16, 16), "compression": "zlib"}])
def test_orientations(files, values, orientation, layout):
    array = values((2, 19, 37, 3))
    tag = (274, "H", 1, orientation, False)
    resolution = {"resolution": (20000, 40000), "resolutionunit": "centimeter"}
    tifffile.imwrite("a.tif", array, extratags=[tag], metadata=None, **resolution, **layout)
    pages = [Image.fromarray(page) for page in array]
    for page in pages:
        page.getexif()[274] = orientation
    expected = np.stack([ImageOps.exif_transpose(page) for page in pages])
    files.check("a.tif", expected, spacing=[1, 0.25, 0.5] if orientation < 5 else [1, 0.5, 0.25])


@pytest.mark.parametrize(
    ("dots", "unit", "spacing"),
    [
        (20000, "centimeter", 0.5),
        (1250, "centimeter", 8),
        (1000, "centimeter", 0),
        (9600, "inch", 0),
    ],
)
def test_only_a_fine_resolution_in_cm_is_spacing(files, values, dots, unit, spacing):
    array = values((6, 7))
    tifffile.imwrite("a.tif", array, resolution=(dots, dots), resolutionunit=unit)
    files.check("a.tif", array, spacing=[spacing or 1] * 2, unit="um" if spacing else "")


def write_with_predictor(array, predictor, **options):
    """tifffile refuses to, so a neighbouring tag is given the predictor's number afterwards."""
    tifffile.imwrite("a.tif", array, extratags=[(316, "H", 1, predictor, False)], **options)
    with tifffile.TiffFile("a.tif") as tiff:
        places, order = [page.tags[316].offset for page in tiff.pages], tiff.byteorder
    data = bytearray(Path("a.tif").read_bytes())
    for place in places:
        struct.pack_into(order + "H", data, place, 317)
    Path("a.tif").write_bytes(data)


@pytest.mark.parametrize("dtype", ["u1", "i2", "u4"])
@pytest.mark.parametrize("layout", [{}, {"byteorder": ">", "rowsperstrip": 4}, {"tile": (16, 48)}])
def test_a_predictor_on_uncompressed_data(files, values, dtype, layout):
    differences = values((2, 19, 37, 3), dtype)
    write_with_predictor(differences, 2, photometric="rgb", **layout)
    files.check("a.tif", differences.cumsum(axis=2, dtype=dtype))


def test_the_predictor_of_floats_on_uncompressed_data_is_refused(files, values):
    write_with_predictor(values((6, 7), "f4"), 3)
    files.refuses("a.tif", "predictor 3")
